// Names that have no declaration. Each is reported once in a scope, with what was probably meant:
// a header that is missing, or a name that is spelt nearly the same.
#include "base/spelling.h"
#include "c/declaration.h"

// The names that people most often use without their header, each between spaces.
static const struct {
    const char *header;
    const char *names;
} standard_names[] = {
    {"assert.h", " assert static_assert "},
    {"ctype.h", " isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace "
                "isupper isxdigit tolower toupper "},
    {"errno.h", " errno EACCES EAGAIN EDOM EEXIST EINTR EINVAL ENOENT ENOMEM ERANGE "},
    {"fcntl.h", " open fcntl O_CREAT O_RDONLY O_RDWR O_WRONLY "},
    {"float.h", " DBL_EPSILON DBL_MAX DBL_MIN FLT_EPSILON FLT_MAX FLT_MIN "},
    {"limits.h",
     " CHAR_BIT CHAR_MAX CHAR_MIN INT_MAX INT_MIN LLONG_MAX LLONG_MIN LONG_MAX LONG_MIN PATH_MAX "
     "SHRT_MAX SHRT_MIN UCHAR_MAX UINT_MAX ULLONG_MAX ULONG_MAX USHRT_MAX "},
    {"math.h", " acos asin atan atan2 ceil cos exp fabs floor fmod hypot isinf isnan log log10 "
               "log2 pow round sin sqrt tan trunc INFINITY M_PI NAN "},
    {"stdarg.h", " va_arg va_copy va_end va_list va_start "},
    {"stdbool.h", " bool false true "},
    {"stddef.h", " NULL offsetof ptrdiff_t size_t wchar_t "},
    {"stdint.h",
     " int8_t int16_t int32_t int64_t intmax_t intptr_t uint8_t uint16_t uint32_t uint64_t "
     "uintmax_t uintptr_t INT32_MAX INT64_MAX SIZE_MAX UINT32_MAX UINT64_MAX "},
    {"stdio.h", " fclose feof fflush fgetc fgets fopen fprintf fputc fputs fread fscanf fseek "
                "ftell fwrite getc getchar perror printf putc putchar puts scanf snprintf sprintf "
                "sscanf stderr stdin stdout vfprintf vprintf vsnprintf BUFSIZ EOF FILE "},
    {"stdlib.h",
     " abort abs atexit atof atoi atol bsearch calloc exit free getenv labs malloc qsort rand "
     "realloc srand strtod strtol strtoul system EXIT_FAILURE EXIT_SUCCESS RAND_MAX "},
    {"string.h", " memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy strcspn strdup "
                 "strerror strlen strncat strncmp strncpy strrchr strspn strstr strtok "},
    {"time.h", " clock clock_t difftime localtime mktime strftime time time_t "},
    {"unistd.h", " close fork getpid pipe read sleep ssize_t unlink usleep write "},
};

// Each suggestion looks at every name, so a file full of errors gets only so many.
enum { MOST_SUGGESTIONS = 100 };

typedef enum { MEANT_AS_VALUE, MEANT_AS_FUNCTION, MEANT_AS_TYPE } Intent;

typedef struct {
    Speller speller;
    Intent intent;
} Search;

static const char *header_for(Parser *p, const Name *name) {
    const char *word = arena_format(&p->scratch, " %s ", name->text);
    for (size_t i = 0; i < COUNT_OF(standard_names); i++) {
        if (strstr(standard_names[i].names, word))
            return standard_names[i].header;
    }
    return NULL;
}

static void consider_name(void *argument, const Name *name) {
    Search *search = argument;
    if (name->kind < TOKEN_IDENTIFIER ||
        (name->text[0] == '_' && search->speller.word.text[0] != '_'))
        return;
    const Decl *decl = name->decl && !name->decl->is_reported ? name->decl : NULL;
    bool is_callable =
        decl &&
        (decl->type->kind == TYPE_POINTER ? decl->type->base : decl->type)->kind == TYPE_FUNCTION;
    bool fits = search->intent == MEANT_AS_TYPE       ? starts_type_name(name)
                : search->intent == MEANT_AS_FUNCTION ? is_callable
                                                      : decl && decl->kind != DECL_TYPEDEF;
    if (fits || name->macro)
        speller_consider(&search->speller, name_str(name));
}

static const char *did_you_mean(Parser *p, const Speller *speller) {
    return speller->best.text
               ? arena_format(&p->scratch, "; did you mean '%.*s'?", STR_ARGS(speller->best))
               : "";
}

// The end of a message, which is empty if nothing comes close.
static const char *suggestion(Parser *p, const Name *name, Intent intent) {
    Search search = {speller_for(name_str(name)), intent};
    if (p->suggestions++ < MOST_SUGGESTIONS && !header_for(p, name))
        pp_for_each_name(p->pp, consider_name, &search);
    return did_you_mean(p, &search.speller);
}

static void note_header(Parser *p, const Name *name, Position at) {
    const char *header = header_for(p, name);
    if (header)
        diag_note(p->diag, at,
                  "'%s' is defined in header '<%s>'; did you forget to '#include <%s>'?",
                  name->text, header, header);
}

bool is_unknown_type_name(Parser *p) {
    if (p->kind != TOKEN_IDENTIFIER || p->name->decl)
        return false;
    TokenKind next = peek(p)->kind;
    return next == TOKEN_IDENTIFIER || next == TOKEN_STAR;
}

void report_unknown_type(Parser *p) {
    const Name *name = p->name;
    const char *advice =
        name->tag ? arena_format(&p->scratch, "; did you mean %s?", quoted(p, name->tag->type))
                  : suggestion(p, name, MEANT_AS_TYPE);
    if (error_at(p, p->position, "unknown type name '%s'%s", name->text, advice))
        note_header(p, name, p->position);
}

void report_undeclared(Parser *p, Name *name, Position at) {
    if (error_at(p, at, "'%s' undeclared %s%s", name->text,
                 p->body ? "(first use in this function)" : "here (not in a function)",
                 suggestion(p, name, MEANT_AS_VALUE)))
        note_header(p, name, at);
    Decl *stand_in = new_decl(p->arena, DECL_LOCAL, name, basic_type(p, TYPE_ERROR), at);
    stand_in->is_reported = true;
    bind(p, stand_in);
}

void report_implicit_declaration(Parser *p, const Name *name, Position at) {
    if (diag_wants(p->diag, WARNING_IMPLICIT_FUNCTION_DECLARATION) &&
        violation_at(p, WARNING_IMPLICIT_FUNCTION_DECLARATION, at,
                     "implicit declaration of function '%s'%s", name->text,
                     suggestion(p, name, MEANT_AS_FUNCTION)))
        note_header(p, name, at);
}

void report_unknown_member(Parser *p, const Type *type, const Name *name, Position at) {
    Speller speller = speller_for(name_str(name));
    bool suggests = p->suggestions++ < MOST_SUGGESTIONS;
    for (uint32_t i = 0; suggests && i <= type->record->visible_mask; i++) {
        if (type->record->visible[i])
            speller_consider(&speller, name_str(type->record->visible[i]->name));
    }
    error_at(p, at, "%s has no member named '%s'%s", quoted(p, type), name->text,
             did_you_mean(p, &speller));
}
