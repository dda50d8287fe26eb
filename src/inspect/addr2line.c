// Answering questions about addresses. Programs such as perf hold a conversation with this tool
// through two pipes, so every question gets an answer, which is written before more is awaited.
#include "inspect/addr2line.h"

#include "base/fail.h"
#include "base/saved_text.h"
#include "base/utf8.h"
#include "inspect/locator.h"
#include "inspect/name_cache.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { INPUT_BLOCK = 64 << 10, LONGEST_QUESTION = 1 << 20 };

typedef struct {
    Inspection *inspection;
    const Addr2lineOptions *options;
    const ElfFile *file;
    Locator locator;
    uint32_t section; // from the options, or 0
    Map symbols;      // by name; filled when the first name is asked about
    Map demangled;
} Translator;

static const ListedSymbol *find_symbol(Translator *translator, Str name) {
    const SymbolList *list = &translator->locator.symbols;
    for (uint32_t i = translator->symbols.count ? 0 : list->count; i--;) {
        if (list->items[i].section)
            map_entry(&translator->symbols, str_from(list->items[i].name))->value = &list->items[i];
    }
    return map_get(&translator->symbols, name);
}

// A question is a hexadecimal number, SYMBOL or SYMBOL+OFFSET. Anything else stands for 0.
static uint64_t read_question(Translator *translator, const char *text, uint32_t *section) {
    char *end;
    text += strspn(text, " \t");
    uint64_t address = strtoull(text, &end, 16);
    size_t length = strcspn(text, "+ \t\r");
    const char *plus = strchr(text, '+');
    if ((end != text + length || plus) && (*text < '0' || *text > '9')) {
        const ListedSymbol *symbol = find_symbol(translator, (Str){text, length});
        *section = symbol ? symbol->section : 0;
        return symbol ? symbol->value + (plus ? strtoull(plus + 1, NULL, 0) : 0) : 0;
    }
    *section =
        translator->section ? translator->section : section_around(translator->file, address);
    if (translator->section && address >= translator->file->sections[*section].sh_size)
        *section = 0;
    return address;
}

static void put_frame(Translator *translator, const char *function, SourcePlace place) {
    const Addr2lineOptions *options = translator->options;
    Buffer *out = &translator->inspection->out;
    if (options->shows_functions) {
        if (function && options->demangles)
            function =
                demangle_once(&translator->inspection->demangler, &translator->demangled, function);
        buffer_text(out, function && *function ? function : "??");
        buffer_text(out, options->is_pretty ? " at " : "\n");
    }
    buffer_text(out, !place.path           ? "??"
                     : options->base_names ? path_base_name(place.path)
                                           : place.path);
    buffer_byte(out, ':');
    if (place.line)
        buffer_decimal(out, place.line);
    else
        buffer_byte(out, '?');
    if (place.line && place.discriminator)
        buffer_format(out, " (discriminator %u)", place.discriminator);
    buffer_byte(out, '\n');
}

static void answer(Translator *translator, const char *question) {
    const Addr2lineOptions *options = translator->options;
    Buffer *out = &translator->inspection->out;
    uint32_t section;
    uint64_t address = read_question(translator, question, &section);
    if (options->shows_addresses) {
        buffer_text(out, "0x");
        put_hex(out, address, 16);
        buffer_text(out, options->is_pretty ? ": " : "\n");
    }
    if (section && translator->section && address < translator->file->sections[section].sh_size)
        address += translator->file->sections[section].sh_addr;
    Location location;
    if (!section || !locator_find(&translator->locator, section, address, &location)) {
        buffer_text(out, !options->shows_functions ? "" : options->is_pretty ? "?? " : "??\n");
        buffer_text(out, "??:0\n");
        return;
    }
    put_frame(translator, location.function, location.place);
    for (const DwarfFunction *scope = location.scope;
         options->shows_inlines && scope && scope->caller; scope = scope->caller) {
        buffer_text(out, options->is_pretty ? " (inlined by) " : "");
        put_frame(translator, scope->caller->name, scope->call);
    }
    inspection_drain(translator->inspection);
}

static void answer_line(Translator *translator, Str line) {
    answer(translator, without_byte_order_mark(line).text);
}

// A carriage return ends a line at once, and a line feed that follows it is passed over.
static void answer_input(Translator *translator) {
    Buffer input = {.arena = translator->inspection->arena};
    char previous = '\0';
    bool has_answered = false;
    for (ssize_t size;
         (size = read(STDIN_FILENO, buffer_reserve(&input, INPUT_BLOCK), INPUT_BLOCK));) {
        if (size < 0)
            fail("cannot read standard input: %s", strerror(errno));
        char *line = input.bytes, *end = line + input.length + size;
        const char *flaw = has_answered ? NULL : text_flaw((Str){line, (size_t)(end - line)});
        if (flaw)
            fail("standard input: %s", flaw);
        for (char *at = line + input.length; at < end; at++) {
            bool is_paired = previous == '\r' && *at == '\n';
            previous = *at;
            if (*at != '\n' && *at != '\r')
                continue;
            *at = '\0';
            if (!is_paired)
                answer_line(translator, (Str){line, (size_t)(at - line)});
            has_answered = true;
            line = at + 1;
        }
        input.length = (size_t)(end - line);
        if (input.length > LONGEST_QUESTION)
            fail("a line of standard input is too long to be an address");
        memmove(input.bytes, line, input.length);
        inspection_flush(translator->inspection);
    }
    buffer_terminate(&input);
    Str last = plain_text(input.arena->heap, buffer_contents(&input));
    if (last.length != 0)
        answer(translator, last.text);
}

static void translate(Inspection *inspection, const InspectedFile *input, const void *context) {
    const Addr2lineOptions *options = context;
    const ElfFile *file = &input->file;
    Translator translator = {inspection,
                             options,
                             file,
                             locator_create(&inspection->scratch, file),
                             .symbols = {.arena = &inspection->scratch},
                             .demangled = {.arena = &inspection->scratch}};
    if (options->section) {
        const ElfSection *section = elf_find_named_section(file, options->section);
        if (!section)
            fail("%s: cannot find section '%s'", file->name, options->section);
        translator.section = (uint32_t)(section - file->sections);
    }
    for (uint32_t i = 0; i < options->addresses.count; i++)
        answer(&translator, options->addresses.items[i]);
    if (options->addresses.count == 0)
        answer_input(&translator);
}

static void refuse_archive(Inspection *inspection, const Archive *archive, const void *context) {
    (void)inspection;
    (void)context;
    fail("%s: cannot get addresses from an archive", archive->path);
}

int addr2line_run(Inspection *inspection, const Addr2lineOptions *options) {
    const char *path = options->path;
    return inspection_walk(inspection, (StringList){&path, 1, 1},
                           (InspectionVisitor){translate, refuse_archive, options});
}
