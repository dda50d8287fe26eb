// Translation phase 1: byte order marks, line endings and trigraphs. Only the rare file that needs
// a change is copied.
#include "base/saved_text.h"
#include "base/utf8.h"
#include "pp/state.h"

// Returns the character that the trigraph at `text` stands for, or 0.
static char trigraph_at(const char *text) {
    static const char marks[] = "=/'()!<>-";
    const char *mark = text[0] == '?' && text[1] == '?' && text[2] ? strchr(marks, text[2]) : NULL;
    return mark ? "#\\^[]|{}~"[mark - marks] : '\0';
}

static bool has_trigraph(Str text) {
    const char *end = text.text + text.length;
    for (const char *at = text.text; (at = memchr(at, '?', (size_t)(end - at))); at++)
        if (trigraph_at(at))
            return true;
    return false;
}

// Whether any line ends in a carriage return alone, as on the classic Mac OS.
static bool has_bare_returns(Str text) {
    const char *end = text.text + text.length;
    for (const char *at = text.text; (at = memchr(at, '\r', (size_t)(end - at)));) {
        while (*at == '\r')
            at++;
        if (*at != '\n')
            return true;
    }
    return false;
}

static bool reads_trigraphs(const Preprocessor *pp) {
    return pp->options->language != PP_PREPROCESSED &&
           (pp->options->trigraphs ||
            (pp->dialect->is_strict && pp->dialect->standard < STANDARD_C23));
}

Str translate(Preprocessor *pp, Str text) {
    text = plain_text(pp->arena.heap, text);
    bool trigraphs = reads_trigraphs(pp);
    if (!has_bare_returns(text) && !(trigraphs && has_trigraph(text)))
        return text;
    char *copy = arena_zeroed(&pp->arena, text.length + FILE_PADDING);
    size_t length = 0;
    for (const char *at = text.text; at < text.text + text.length; at++) {
        char replacement = trigraphs ? trigraph_at(at) : '\0';
        copy[length++] = replacement ? replacement : at[0] == '\r' && at[1] != '\n' ? '\n' : *at;
        at += replacement ? 2 : 0;
    }
    return (Str){copy, length};
}

// What a byte is inside of: nothing, a comment, or a literal, which goes by its quote.
enum { IN_CODE = 0, IN_BLOCK_COMMENT = '*', IN_LINE_COMMENT = '/' };

// Returns how many bytes at `text` go together, and updates what the next is inside of.
static size_t step_over(const char *text, char *inside) {
    if (*inside == IN_BLOCK_COMMENT) {
        *inside = text[0] == '*' && text[1] == '/' ? IN_CODE : IN_BLOCK_COMMENT;
        return *inside == IN_CODE ? 2 : 1;
    }
    if (*text == '\\' && skip_splices(text) != text)
        return (size_t)(skip_splices(text) - text);
    if (*text == '\\' && *inside != IN_LINE_COMMENT && text[1] != '?')
        return 2;
    if (*inside == IN_CODE && text[0] == '/' && (text[1] == '*' || text[1] == '/')) {
        *inside = text[1];
        return 2;
    }
    if (*text == '\n' || *text == '\r' || (*text == *inside && *inside != IN_LINE_COMMENT))
        *inside = IN_CODE;
    else if (*inside == IN_CODE && (*text == '"' || *text == '\''))
        *inside = *text;
    return 1;
}

// In a comment, only a trigraph that would splice lines can change the meaning.
void warn_of_trigraphs(Preprocessor *pp, const SourceFile *file, Position start) {
    Str text = without_byte_order_mark(file->saved);
    if (!has_trigraph(text))
        return;
    bool converts = reads_trigraphs(pp);
    char inside = IN_CODE;
    for (size_t i = 0; i < text.length;) {
        const char *at = text.text + i;
        char meaning = trigraph_at(at);
        if (!meaning) {
            i += step_over(at, &inside);
            continue;
        }
        bool splices = meaning == '\\' && at[3 + strspn(at + 3, " \t\r")] == '\n';
        bool matters = splices || (inside != IN_BLOCK_COMMENT && inside != IN_LINE_COMMENT);
        if (matters && converts)
            diag_warning(pp->diag, WARNING_TRIGRAPHS, start + (Position)i,
                         "trigraph %.3s converted to %c", at, meaning);
        else if (matters)
            diag_warning(pp->diag, WARNING_TRIGRAPHS, start + (Position)i,
                         "trigraph %.3s ignored, use -trigraphs to enable", at);
        start -= converts ? 2 : 0;
        i += 3;
    }
}
