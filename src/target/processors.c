// The processors whose files the object tools understand.
#include "inspect/processor.h"

extern const Processor x86_processor, a64_processor;

const Processor *const processors[] = {&x86_processor, &a64_processor, NULL};

static const char *no_name(uint32_t type) {
    (void)type;
    return NULL;
}

const Processor *processor_of(const ElfFile *file) {
    static const LinkTarget plain = {
        .format = "elf64-little", .architecture = "UNKNOWN!", .relocation_name = no_name};
    static const Processor unknown = {.link = &plain};
    for (const Processor *const *each = processors; *each; each++) {
        if ((*each)->link->machine == file->header->e_machine)
            return *each;
    }
    return &unknown;
}
