// The functions on text and on lists of words.
#include "make/function.h"

#include <stdlib.h>

// Replaces each `from` in `text`, or only those that are whole words. The blanks stay as they are.
static void replace(const Call *call, Str from, Str to, Str text, bool whole_words) {
    Buffer *result = call->result;
    Str rest = text;
    for (const char *at; from.length > 0 && (at = str_find_text(rest, from));) {
        const char *after = at + from.length;
        bool is_word =
            (at == text.text || is_space(at[-1])) && (after == str_end(text) || is_space(*after));
        buffer_str(result, str_between(rest.text, at));
        buffer_str(result, is_word || !whole_words ? to : from);
        check_length(call->make, result->length);
        rest = str_between(after, str_end(text));
    }
    buffer_str(result, rest);
    if (from.length == 0 && (!whole_words || text.length == 0))
        buffer_str(result, to);
}

void function_subst(Call *call) {
    replace(call, call->arguments[0], call->arguments[1], call->arguments[2], false);
}

void function_patsubst(Call *call) {
    Pattern pattern = pattern_parse(call->make->arena, call->arguments[0]);
    Pattern replacement = pattern_parse(call->make->arena, call->arguments[1]);
    if (pattern.has_percent) {
        substitute_words(call->make, &pattern, &replacement, call->arguments[2], call->result);
        return;
    }
    Buffer *to = scratch_take(call->make);
    pattern_fill(&replacement, STR("%"), to);
    replace(call, pattern.prefix, buffer_contents(to), call->arguments[2], true);
    scratch_release(call->make, to);
}

void function_strip(Call *call) {
    for (Str text = call->arguments[0], word; next_word(&text, &word);)
        call_word(call, word);
}

void function_findstring(Call *call) {
    if (str_find_text(call->arguments[1], call->arguments[0]))
        buffer_str(call->result, call->arguments[0]);
}

// Words beyond the first few are indexed, so two long lists take linear time.
static void filter(Call *call, bool keeps_matches) {
    enum { MOST_COMPARED = 8 };
    Arena *arena = &call->make->variables->temporary;
    Vector(Pattern) patterns = {0};
    Map literals = {.arena = arena};
    Affixes index = {.lists.arena = arena}; // of the patterns after the first few
    for (Str text = call->arguments[0], word; next_word(&text, &word);) {
        Pattern pattern = pattern_parse(arena, word);
        if (pattern.has_percent && patterns.count >= MOST_COMPARED)
            affixes_add(&index, pattern.prefix, pattern.suffix);
        if (pattern.has_percent || patterns.count < MOST_COMPARED)
            PUSH(arena, &patterns, pattern);
        else
            map_entry(&literals, pattern.prefix)->value = call;
    }
    Candidates found = {0};
    for (Str text = call->arguments[1], word, stem; next_word(&text, &word); found.count = 0) {
        bool matches = literals.count > 0 && map_get(&literals, word);
        for (uint32_t i = 0; i < MIN(patterns.count, MOST_COMPARED) && !matches; i++)
            matches = pattern_match(&patterns.items[i], word, &stem);
        if (!matches && index.count != 0)
            affixes_find(&index, word, arena, &found);
        for (uint32_t i = 0; i < found.count && !matches; i++)
            matches = pattern_match(&patterns.items[MOST_COMPARED + found.items[i]], word, &stem);
        if (matches == keeps_matches)
            call_word(call, word);
    }
    arena_reset(arena);
}

void function_filter(Call *call) {
    filter(call, true);
}

void function_filter_out(Call *call) {
    filter(call, false);
}

static int compare_words(const void *left, const void *right) {
    const Str *a = left;
    const Str *b = right;
    int order = memcmp(a->text, b->text, MIN(a->length, b->length));
    return order != 0 ? order : THREE_WAY(a->length, b->length);
}

void function_sort(Call *call) {
    Arena *arena = &call->make->variables->temporary;
    Words words = {0};
    for (Str text = call->arguments[0], word; next_word(&text, &word);)
        PUSH(arena, &words, word);
    if (words.count > 1)
        qsort(words.items, words.count, sizeof(Str), compare_words);
    for (uint32_t i = 0; i < words.count; i++)
        if (i == 0 || !str_equal(words.items[i - 1], words.items[i]))
            call_word(call, words.items[i]);
    arena_reset(arena);
}

static size_t number_argument(const Call *call, size_t index, const char *function) {
    Str digits = trim(call->arguments[index]);
    size_t number = 0;
    size_t i = 0;
    for (; i < digits.length && digits.text[i] >= '0' && digits.text[i] <= '9'; i++)
        number = MIN(number * 10 + (size_t)(digits.text[i] - '0'), UINT32_MAX);
    if (i == 0 || i < digits.length)
        make_fatal(call->make, expansion_place(call->make),
                   "non-numeric %s argument to '%s' function: '%.*s'",
                   index == 0 ? "first" : "second", function, STR_ARGS(call->arguments[index]));
    return number;
}

// Words are counted from 1. The blanks between them stay as they are.
static Str word_range(Str text, size_t first, size_t last) {
    Str range = STR("");
    Str word;
    for (size_t i = 1; i <= last && next_word(&text, &word); i++)
        if (i >= first)
            range = str_between(i == first ? word.text : range.text, str_end(word));
    return range;
}

void function_word(Call *call) {
    size_t index = number_argument(call, 0, "word");
    if (index == 0)
        make_fatal(call->make, expansion_place(call->make),
                   "first argument to 'word' function must be greater than 0");
    buffer_str(call->result, word_range(call->arguments[1], index, index));
}

void function_wordlist(Call *call) {
    size_t first = number_argument(call, 0, "wordlist");
    size_t last = number_argument(call, 1, "wordlist");
    if (first == 0)
        make_fatal(call->make, expansion_place(call->make),
                   "invalid first argument to 'wordlist' function: '0'");
    buffer_str(call->result, word_range(call->arguments[2], first, last));
}

void function_words(Call *call) {
    int64_t count = 0;
    for (Str text = call->arguments[0], word; next_word(&text, &word);)
        count++;
    buffer_decimal(call->result, count);
}

void function_firstword(Call *call) {
    buffer_str(call->result, word_range(call->arguments[0], 1, 1));
}

void function_lastword(Call *call) {
    Str text = trim_end(call->arguments[0]);
    const char *start = str_end(text);
    while (start > text.text && !is_space(start[-1]))
        start--;
    buffer_str(call->result, str_between(start, str_end(text)));
}

void function_join(Call *call) {
    Str lefts = call->arguments[0];
    Str rights = call->arguments[1];
    for (;;) {
        Str left;
        Str right;
        bool has_left = next_word(&lefts, &left);
        if (!next_word(&rights, &right) && !has_left)
            return;
        call_word(call, left);
        buffer_str(call->result, right);
    }
}

void function_addprefix(Call *call) {
    for (Str text = call->arguments[1], word; next_word(&text, &word);) {
        call_word(call, call->arguments[0]);
        buffer_str(call->result, word);
    }
}

void function_addsuffix(Call *call) {
    for (Str text = call->arguments[1], word; next_word(&text, &word);) {
        call_word(call, word);
        buffer_str(call->result, call->arguments[0]);
    }
}
