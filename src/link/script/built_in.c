// The linker's own layout as a script, for the links that add to it or move parts of it: those with
// INSERT, with SECTIONS in an input, or with the likes of -Ttext and -N.
#include "link/script/tree.h"

// Its blanks are the base address, the step to a new page, and the two places for .got.plt.
#define BUILT_IN_SCRIPT                                                                            \
    "SECTIONS {\n"                                                                                 \
    "  . = SEGMENT_START(\"text-segment\", %#llx) + SIZEOF_HEADERS;\n"                             \
    "  .interp : { *(.interp) }\n"                                                                 \
    "  .note.gnu.property : { *(.note.gnu.property) }\n"                                           \
    "  .note.gnu.build-id : { *(.note.gnu.build-id) }\n"                                           \
    "  .note.ABI-tag : { *(.note.ABI-tag) }\n"                                                     \
    "  .hash : { *(.hash) }\n"                                                                     \
    "  .gnu.hash : { *(.gnu.hash) }\n"                                                             \
    "  .dynsym : { *(.dynsym) }\n"                                                                 \
    "  .dynstr : { *(.dynstr) }\n"                                                                 \
    "  .gnu.version : { *(.gnu.version) }\n"                                                       \
    "  .gnu.version_d : { *(.gnu.version_d) }\n"                                                   \
    "  .gnu.version_r : { *(.gnu.version_r) }\n"                                                   \
    "  .rela.dyn : { *(.rela.dyn) }\n"                                                             \
    "  .rela.plt : { *(.rela.plt) }\n"                                                             \
    "  .relr.dyn : { *(.relr.dyn) }\n"                                                             \
    "  . = %s;\n"                                                                                  \
    "  .init : { KEEP(*(.init)) }\n"                                                               \
    "  .plt : { *(.plt) }\n"                                                                       \
    "  .plt.got : { *(.plt.got) }\n"                                                               \
    "  .plt.sec : { *(.plt.sec) }\n"                                                               \
    "  .text : { *(.text .text.*) }\n"                                                             \
    "  .fini : { KEEP(*(.fini)) }\n"                                                               \
    "  . = SEGMENT_START(\"rodata-segment\", %s);\n"                                               \
    "  .rodata : { *(.rodata .rodata.*) }\n"                                                       \
    "  .eh_frame_hdr : { *(.eh_frame_hdr) }\n"                                                     \
    "  .eh_frame : ONLY_IF_RO { *(.eh_frame) }\n"                                                  \
    "  .gcc_except_table : ONLY_IF_RO { *(.gcc_except_table .gcc_except_table.*) }\n"              \
    "  . = %s;\n"                                                                                  \
    "  .eh_frame : ONLY_IF_RW { *(.eh_frame) }\n"                                                  \
    "  .gcc_except_table : ONLY_IF_RW { *(.gcc_except_table .gcc_except_table.*) }\n"              \
    "  .tdata : { *(.tdata .tdata.*) }\n"                                                          \
    "  .tbss : { *(.tbss .tbss.*) *(.tcommon) }\n"                                                 \
    "  .preinit_array : { KEEP(*(.preinit_array)) }\n"                                             \
    "  .init_array : {\n"                                                                          \
    "    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))\n"          \
    "    KEEP(*(.init_array EXCLUDE_FILE(*crtbegin*.o *crtend*.o) .ctors))\n"                      \
    "  }\n"                                                                                        \
    "  .fini_array : {\n"                                                                          \
    "    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))\n"          \
    "    KEEP(*(.fini_array EXCLUDE_FILE(*crtbegin*.o *crtend*.o) .dtors))\n"                      \
    "  }\n"                                                                                        \
    "  .ctors : { KEEP(*(.ctors)) }\n"                                                             \
    "  .dtors : { KEEP(*(.dtors)) }\n"                                                             \
    "  .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }\n"                                        \
    "  .dynamic : { *(.dynamic) }\n"                                                               \
    "  .got : { *(.got) }\n"                                                                       \
    "  %s\n"                                                                                       \
    "  %s\n"                                                                                       \
    "  .data : { *(.data .data.*) }\n"                                                             \
    "  .bss : { *(.bss .bss.*) *(COMMON) }\n"                                                      \
    "  .lbss : { *(.lbss .lbss.*) *(LARGE_COMMON) }\n"                                             \
    "  . = SEGMENT_START(\"ldata-segment\", %s);\n"                                                \
    "  .lrodata : { *(.lrodata .lrodata.*) }\n"                                                    \
    "  . = %s;\n"                                                                                  \
    "  .ldata : { *(.ldata .ldata.*) }\n"                                                          \
    "  .comment 0 : { *(.comment) }\n"                                                             \
    "}\n"

const char *built_in_script(Arena *arena, const LinkOptions *options) {
    const char *page = options->paging == PAGING_DEMAND ? "ALIGN(CONSTANT(MAXPAGESIZE))" : ".";
    const char *step = options->joins_code ? "." : page;
    const char *data = options->paging == PAGING_NONE
                           ? "."
                           : "DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE))";
    const char *slots = ".got.plt : { *(.got.plt) }";
    const char *protection = ". = DATA_SEGMENT_RELRO_END(0, .);";
    unsigned long long base = options->product == PRODUCT_FIXED
                                  ? align_up(options->target->fixed_base, options->page_size)
                                  : 0;
    return arena_format(arena, BUILT_IN_SCRIPT, base, step, step, data,
                        options->bind_now ? slots : protection,
                        options->bind_now ? protection : slots, page, page);
}

void add_built_in_script(Link *link) {
    Script *script = link->script;
    Statements later = script->statements;
    script->statements = (Statements){0};
    parse_script_text(link, "the built-in script",
                      str_from(built_in_script(link->arena, link->options)));
    splice_statements(&script->statements, script->statements.last, later);
}

void splice_statements(Statements *list, Statement *after, Statements added) {
    if (!added.first)
        return;
    Statement **joint = after ? &after->next : &list->first;
    added.last->next = *joint;
    *joint = added.first;
    if (list->last == after)
        list->last = added.last;
}

void insert_statements(Script *script) {
    for (uint32_t i = 0; i < script->insertions.count; i++) {
        const Insertion *insertion = &script->insertions.items[i];
        Statement *before = NULL;
        Statement *found = script->statements.first;
        while (found && (found->kind != STATEMENT_OUTPUT ||
                         strcmp(found->definition->output.name, insertion->neighbour) != 0)) {
            before = found;
            found = found->next;
        }
        if (!found)
            script_fail_at(insertion->place, "'%s' not found for insert", insertion->neighbour);
        splice_statements(&script->statements, insertion->is_before ? before : found,
                          insertion->statements);
    }
}
