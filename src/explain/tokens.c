// The tokens that the parser is given, line by line. Those of system headers are only counted.
#include "explain/front_stages.h"

#include "base/fail.h"

enum { MOST_TOKENS = 1000000 };

typedef struct {
    Front *front;
    const char *path;
    Vector(Token) tokens;
    size_t system_count;
} Reading;

static void read_tokens(void *argument) {
    Reading *reading = argument;
    Front *front = reading->front;
    front_open(front, reading->path, (Str){0});
    for (const Token *token = pp_next_batch(front->pp); reading->tokens.count < MOST_TOKENS;) {
        TokenKind kind = token_name(front->arena.heap->base, *token)->kind;
        if (kind == TOKEN_END)
            return;
        if (kind == TOKEN_REFILL) {
            token = pp_next_batch(front->pp);
            continue;
        }
        if (!is_users(sources_place(front->sources, token->position)))
            reading->system_count++;
        else if (kind != TOKEN_PRAGMA_END)
            PUSH(&front->arena, &reading->tokens, *token);
        token++;
    }
}

static const char *kind_name(TokenKind kind) {
    static const char *const names[] = {
        [TOKEN_PRAGMA] = "pragma", [TOKEN_NUMBER] = "number", [TOKEN_CHARACTER] = "character",
        [TOKEN_STRING] = "string", [TOKEN_OTHER] = "stray",   [TOKEN_IDENTIFIER] = "identifier"};
    return kind > TOKEN_IDENTIFIER ? "keyword" : names[kind] ? names[kind] : "punctuator";
}

// Returns the macro in whose body the token is written, or NULL.
static const char *macro_of(Sources *sources, Token token) {
    ExpansionStep step;
    return sources_expansion(sources, token.position, &step) ? step.macro : NULL;
}

static bool is_on_line(Sources *sources, Token token, Place line) {
    Place place = sources_place(sources, token.position);
    return place.line == line.line && place.path == line.path;
}

// A token is a list: its kind, its spelling, and perhaps its macro.
static void write_json(Explanation *explanation, const Reading *reading) {
    Buffer *json = explanation->json;
    Sources *sources = reading->front->sources;
    const Token *tokens = reading->tokens.items;
    json_number(json, "system", (int64_t)reading->system_count);
    json_bool(json, "abridged", reading->tokens.count == MOST_TOKENS);
    json_open(json, "lines", '[');
    for (uint32_t i = 0; i < reading->tokens.count;) {
        Place line = sources_place(sources, tokens[i].position);
        json_open(json, NULL, '{');
        explain_at(explanation, line);
        json_open(json, "tokens", '[');
        for (; i < reading->tokens.count && is_on_line(sources, tokens[i], line); i++) {
            const Name *name = token_name(reading->front->arena.heap->base, tokens[i]);
            const char *macro = macro_of(sources, tokens[i]);
            json_open(json, NULL, '[');
            json_text(json, NULL, kind_name(name->kind));
            json_str(json, NULL, name_str(name));
            if (macro)
                json_text(json, NULL, macro);
            json_close(json, ']');
        }
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_text(Explanation *explanation, const Reading *reading) {
    Buffer *text = explanation->text;
    Sources *sources = reading->front->sources;
    if (reading->system_count != 0)
        buffer_format(text, "(%zu tokens of system headers are left out)\n", reading->system_count);
    for (uint32_t i = 0; i < reading->tokens.count; i++) {
        Token token = reading->tokens.items[i];
        const Name *name = token_name(reading->front->arena.heap->base, token);
        Place place = sources_place(sources, token.position);
        const char *macro = macro_of(sources, token);
        buffer_format(text, "%s:%u:%u\t%-11s%s", place.path, place.line, place.column,
                      kind_name(name->kind), name->text);
        if (macro)
            buffer_format(text, "\tfrom %s", macro);
        buffer_byte(text, '\n');
    }
    if (reading->tokens.count == MOST_TOKENS)
        buffer_format(text, "only the first %d tokens are shown\n", MOST_TOKENS);
}

static bool tell_unit(Explanation *explanation, const Step *step, Heap *heap) {
    Reading reading = {step_create_front(explanation->command, step, heap), .path = step->path};
    Failure failure;
    bool is_whole = attempt(read_tokens, &reading, &failure);
    if (explanation->json)
        write_json(explanation, &reading);
    else
        write_text(explanation, &reading);
    return is_whole || reading.tokens.count != 0;
}

bool explain_tokens(Explanation *explanation) {
    return explain_each_c_source(explanation, tell_unit);
}
