// Types written out as C, for messages.
#include "c/decl.h"

#include <ctype.h>
#include <inttypes.h>

static const char *const kind_names[TYPE_KIND_COUNT] = {
    [TYPE_ERROR] = "<error>",
    [TYPE_VOID] = "void",
    [TYPE_BOOL] = "_Bool",
    [TYPE_CHAR] = "char",
    [TYPE_SIGNED_CHAR] = "signed char",
    [TYPE_UNSIGNED_CHAR] = "unsigned char",
    [TYPE_SHORT] = "short int",
    [TYPE_UNSIGNED_SHORT] = "short unsigned int",
    [TYPE_INT] = "int",
    [TYPE_UNSIGNED_INT] = "unsigned int",
    [TYPE_LONG] = "long int",
    [TYPE_UNSIGNED_LONG] = "long unsigned int",
    [TYPE_LONG_LONG] = "long long int",
    [TYPE_UNSIGNED_LONG_LONG] = "long long unsigned int",
    [TYPE_INT128] = "__int128",
    [TYPE_UNSIGNED_INT128] = "__int128 unsigned",
    [TYPE_ENUM] = "enum",
    [TYPE_FP16] = "__fp16",
    [TYPE_FLOAT16] = "_Float16",
    [TYPE_FLOAT] = "float",
    [TYPE_FLOAT32] = "_Float32",
    [TYPE_FLOAT32X] = "_Float32x",
    [TYPE_DOUBLE] = "double",
    [TYPE_FLOAT64] = "_Float64",
    [TYPE_FLOAT64X] = "_Float64x",
    [TYPE_LONG_DOUBLE] = "long double",
    [TYPE_FLOAT128] = "_Float128",
    [TYPE_NULLPTR] = "nullptr_t",
    [TYPE_STRUCT] = "struct",
    [TYPE_UNION] = "union",
};

const char *type_kind_name(TypeKind kind) {
    return kind_names[kind];
}

// In the order of their bits.
static const char *const qualifier_names[] = {"const", "volatile", "restrict", "_Atomic"};

// Typedefs can describe a type whose full spelling is exponentially long.
enum { LONGEST_SPELLING = 1000 };

typedef struct {
    Buffer text;
    bool uses_typedefs;
} Writer;

static void spell(Writer *writer, const Type *type);

// Appends a word or sign, after a space if it would otherwise touch a word.
static void add_word(Writer *writer, const char *word) {
    Buffer *text = &writer->text;
    int last = text->length ? (unsigned char)text->bytes[text->length - 1] : ' ';
    if (isalnum(last) || last == '_' || last == '>' ||
        (last == '*' && isalpha((unsigned char)*word)))
        buffer_byte(text, ' ');
    buffer_text(text, word);
}

static void add_qualifiers(Writer *writer, unsigned qualifiers) {
    for (unsigned bit = 0; bit < COUNT_OF(qualifier_names); bit++) {
        if (qualifiers >> bit & 1)
            add_word(writer, qualifier_names[bit]);
    }
}

static bool is_derived(const Writer *writer, const Type *type) {
    return !(writer->uses_typedefs && type->typedef_name) &&
           (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION);
}

static bool needs_parentheses(const Writer *writer, const Type *type) {
    return type->kind == TYPE_POINTER && is_derived(writer, type->base) &&
           type->base->kind != TYPE_POINTER;
}

static void spell_specifiers(Writer *writer, const Type *type) {
    Arena *arena = writer->text.arena;
    if (writer->uses_typedefs && type->typedef_name) {
        add_qualifiers(writer, type->qualifiers & ~type->typedef_name->type->qualifiers);
        add_word(writer, type->typedef_name->name->text);
        return;
    }
    add_qualifiers(writer, type->qualifiers);
    if (type->kind == TYPE_COMPLEX || type->kind == TYPE_VECTOR) {
        add_word(writer, type->kind == TYPE_COMPLEX
                             ? "complex "
                             : arena_format(arena, "__vector(%" PRIu64 ") ", type->length));
        spell_specifiers(writer, type->base);
    } else if (type->kind == TYPE_BIT_INT) {
        add_word(writer, arena_format(arena, "%s_BitInt(%d)", type->is_signed ? "" : "unsigned ",
                                      type->width));
    } else {
        add_word(writer, kind_names[type->kind]);
        if (type_is_tagged(type))
            add_word(writer, type->record->tag ? type->record->tag->text : "<anonymous>");
    }
}

// What stands to the left of the place where a declarator's name would be.
static void spell_prefix(Writer *writer, const Type *type) {
    if (!is_derived(writer, type)) {
        spell_specifiers(writer, type);
        return;
    }
    spell_prefix(writer, type->base);
    if (type->kind == TYPE_POINTER) {
        add_word(writer, needs_parentheses(writer, type) ? "(*" : "*");
        add_qualifiers(writer, type->qualifiers);
    }
}

static void spell_parameters(Writer *writer, const Type *function) {
    buffer_byte(&writer->text, '(');
    for (uint32_t i = 0; function->is_prototyped && i < function->parameter_count; i++) {
        buffer_text(&writer->text, i ? ", " : "");
        if (writer->text.length > LONGEST_SPELLING) {
            buffer_text(&writer->text, "<more>");
            break;
        }
        spell(writer, function->parameters[i]->type);
    }
    if (function->is_variadic)
        buffer_text(&writer->text, function->parameter_count ? ", ..." : "...");
    else if (function->is_prototyped && function->parameter_count == 0)
        buffer_text(&writer->text, "void");
    buffer_byte(&writer->text, ')');
}

static void spell(Writer *writer, const Type *type) {
    spell_prefix(writer, type);
    for (; is_derived(writer, type); type = type->base) {
        if (needs_parentheses(writer, type))
            buffer_byte(&writer->text, ')');
        else if (type->kind == TYPE_FUNCTION)
            spell_parameters(writer, type);
        else if (type->kind == TYPE_ARRAY && type_has_constant_length(type))
            buffer_format(&writer->text, "[%" PRIu64 "]", type->length);
        else if (type->kind == TYPE_ARRAY)
            buffer_text(&writer->text, type->is_complete ? "[*]" : "[]");
    }
}

static const char *spelling(Arena *arena, const Type *type, bool uses_typedefs) {
    Writer writer = {{.arena = arena}, uses_typedefs};
    spell(&writer, type);
    return buffer_terminate(&writer.text);
}

const char *type_as_written(Arena *arena, const Type *type) {
    return spelling(arena, type, true);
}

const char *type_quoted(Arena *arena, const Type *type) {
    const char *written = type_as_written(arena, type);
    const char *meant = spelling(arena, type, false);
    if (strcmp(written, meant) == 0 || strstr(meant, "<anonymous>"))
        return arena_format(arena, "'%s'", written);
    return arena_format(arena, "'%s' {aka '%s'}", written, meant);
}
