// AArch64 for the object tools: the names in its files, and what its dynamic linker has built in.
#include "inspect/processor.h"

extern const LinkTarget a64_link_target;
extern const Disassembler a64_disassembler;

static const NamedValue protections[] = {{1, "BTI"}, {2, "PAC"}, {4, "GCS"}, {0}};
static const FlagProperty properties[] = {
    {GNU_PROPERTY_AARCH64_FEATURE_1_AND, "AArch64 feature", protections, ""},
    {0},
};

static const NamedValue section_types[] = {{SHT_LOPROC + 3, "AARCH64_ATTRIBUTES"}, {0}};
static const NamedValue segment_types[] = {
    {PT_LOPROC, "AARCH64_ARCHEXT"}, NAMED(PT_, AARCH64_MEMTAG_MTE), {0}};
static const NamedValue dynamic_tags[] = {
    NAMED(DT_, AARCH64_BTI_PLT), NAMED(DT_, AARCH64_PAC_PLT), NAMED(DT_, AARCH64_VARIANT_PCS), {0}};
static const NamedValue symbol_marks[] = {NAMED(STO_AARCH64_, VARIANT_PCS), {0}};

const Processor a64_processor = {
    .link = &a64_link_target,
    .disassembler = &a64_disassembler,
    .title = "AArch64",
    .section_types = section_types,
    .segment_types = segment_types,
    .dynamic_tags = dynamic_tags,
    .last_bare_tag = DT_AARCH64_PAC_PLT,
    .symbol_marks = symbol_marks,
    .properties = properties,
    .unwind_remark =
        "\nThe decoding of unwind sections for machine type AArch64 is not currently supported.\n",
    .shows_header_flags = true,
    .cache_flags = 0x0a03,
};
