// The symbols of a host. Each becomes an absolute symbol of the output, and is reached through the
// GOT since it may lie anywhere. Under -Bsymbolic the dynamic linker looks in the output first.
// A fixed program has no dynamic linker. It reaches what is far away as it does an indirect
// function, and the host copies each such relocation's addend into its slot.
#include "link/passes.h"

static void ask_host(Link *link, SymbolFinder *find, bool outranks_libraries) {
    FOR_EACH_GLOBAL (symbol, link) {
        bool is_open = symbol->kind == SYMBOL_UNDEFINED ||
                       (outranks_libraries && symbol->kind == SYMBOL_SHARED);
        uint64_t address;
        if (!is_open || symbol->type == STT_TLS || symbol->visibility != STV_DEFAULT ||
            symbol->has_version || !find(link->options->host->argument, symbol->name, &address))
            continue;
        define_by_linker(symbol);
        symbol->value = address;
        if (!link->is_pic && address > INT32_MAX)
            symbol->type = STT_GNU_IFUNC;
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
