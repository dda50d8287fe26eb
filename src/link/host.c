// The symbols of a host. Each becomes an absolute symbol of the output, and is reached through the
// GOT since it may lie anywhere. Under -Bsymbolic the dynamic linker looks in the output first.
// A fixed program has no dynamic linker. It reaches what is far away as it does an indirect
// function, and the host copies each such relocation's addend into its slot.
#include "link/passes.h"

static void ask_host(Link *link, SymbolFinder *find, bool outranks_libraries) {
    for (uint32_t i = 0; i < link->global_runs.count; i++) {
        const SymbolRun *run = &link->global_runs.items[i];
        for (Symbol *symbol = run->symbols; symbol < run->symbols + run->count; symbol++) {
            bool is_open = symbol->kind == SYMBOL_UNDEFINED ||
                           (outranks_libraries && symbol->kind == SYMBOL_SHARED);
            uint64_t address;
            if (!is_open || symbol->type == STT_TLS || symbol->visibility != STV_DEFAULT ||
                symbol->has_version || !find(link->options->host->argument, symbol->name, &address))
                continue;
            symbol->kind = SYMBOL_DEFINED;
            symbol->object = NULL;
            symbol->section = NULL;
            symbol->value = address;
            symbol->size = 0;
            symbol->type = !link->is_pic && address > INT32_MAX ? STT_GNU_IFUNC : STT_NOTYPE;
            symbol->binding = STB_GLOBAL;
            symbol->version = VER_NDX_GLOBAL;
        }
    }
}

void bind_to_host(Link *link) {
    if (link->options->host)
        ask_host(link, link->options->host->before_libraries, true);
}

void bind_rest_to_host(Link *link) {
    if (link->options->host)
        ask_host(link, link->options->host->last_resort, false);
}
