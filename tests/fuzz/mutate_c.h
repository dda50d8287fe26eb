// Changes C a token or a line at a time. Changed bytes seldom get past the parser; these often do.
#pragma once

#include "base/core.h"

#include <ctype.h>
#include <stdlib.h>

// Each list is of tokens that may stand for one another, with a `@` after each.
static const char numbers[] =
    "0@1@-1@2@3@7@8@16@31@32@33@63@64@65@127@128@255@256@4096@65536@0x7fffffff@"
    "0x80000000@0xffffffff@(-0x7fffffff-1)@0x100000000@0x7fffffffffffffff@(-0x7fffffffffffffff-1)@-"
    "1ul@(1ul<<62)@"
    "((__int128)1<<127)@0.0@-0.0f@1e308@1e4000L@2i@1.5f16@1.5q@'a'@\"\"@L\"ab\"@(void*)0@(void)0@({"
    "})@(int[]){}@&&end@__builtin_nan(\"\")@";
static const char types[] =
    "void@_Bool@char@short@int@long@unsigned@unsigned char@unsigned long@__int128@"
    "unsigned __int128@float@double@long double@_Float16@_Float128@_Complex float@_Complex long "
    "double@_Complex int@"
    "char*@void*@struct{}@struct nowhere@enum nothing@struct{int a:3,:0;char b[];}@union{long "
    "a;float b;}@struct{char a[37];}@"
    "typeof(int[3])@typeof(int[])@typeof(int[0])@typeof(int[rand()])@typeof(int())@__builtin_va_"
    "list@__auto_type@_Atomic int@_Atomic long double@volatile int@"
    "int __attribute__((vector_size(16)))@char __attribute__((vector_size(2)))@double "
    "__attribute__((vector_size(64)))@";
static const char specifiers[] =
    "static@extern@const@volatile@register@inline@typedef@_Atomic@_Thread_local@_Alignas(64)@"
    "constexpr@auto@_Noreturn@__attribute__((packed))@__attribute__((aligned(4096)))@__attribute__("
    "(weak))@__attribute__((always_inline))@"
    "__attribute__((ms_abi))@__attribute__((transparent_union))@__attribute__((mode(QI)))@";
static const char operators[] = "+@-@*@/@%@<<@>>@&@|@^@<@>@==@!=@<=@&&@||@=@+=@/=@<<=@,@?:@##@";
static const char prefixes[] = "-@~@!@*@&@++@sizeof@__real__@__imag__@_Alignof@#@";

static Str random_entry(const char *list, unsigned *seed) {
    const char *at = list + (size_t)rand_r(seed) % strlen(list);
    while (at > list && at[-1] != '@')
        at--;
    return (Str){at, strcspn(at, "@")};
}

static bool is_listed(const char *list, Str token) {
    for (Str rest = str_from(list); rest.length != 0;)
        if (str_equal(str_take_until(&rest, '@'), token))
            return true;
    return false;
}

static int character_class(char c) {
    return isalnum((uint8_t)c) || c == '_' ? 'a' : c && strchr("+-*/%<>&|^=!#", c) ? '+' : 0;
}

static Str random_line(Str text, unsigned *seed) {
    size_t start = (size_t)rand_r(seed) % text.length;
    while (start > 0 && text.text[start - 1] != '\n')
        start--;
    const char *end = memchr(text.text + start, '\n', text.length - start);
    return (Str){text.text + start,
                 end ? (size_t)(end + 1 - text.text) - start : text.length - start};
}

// Prefers a token of the class `wanted`, if that is not 0, and one outside comments.
static Str random_token(Str text, int wanted, unsigned *seed) {
    size_t start = 0;
    for (unsigned tries = 0; tries < 20; tries++) {
        Str line = random_line(text, seed);
        start = (size_t)(line.text - text.text) + (size_t)rand_r(seed) % line.length;
        if (!isspace((uint8_t)text.text[start]) && !str_starts_with(line, STR("//")) &&
            (!wanted || character_class(text.text[start]) == wanted))
            break;
    }
    int class = character_class(text.text[start]);
    size_t end = start + 1;
    while (class && start > 0 && character_class(text.text[start - 1]) == class)
        start--;
    while (class && end < text.length && character_class(text.text[end]) == class)
        end++;
    return (Str){text.text + start, end - start};
}

// Puts `new` and a space in place of `old`, if there is room. Returns the size.
static size_t replace(char *bytes, size_t size, size_t room, Str old, Str new) {
    char copy[1024];
    if (new.length >= sizeof copy || size - old.length + new.length + 1 > room)
        return size;
    memcpy(copy, new.text, new.length);
    copy[new.length++] = ' ';
    size_t at = (size_t)(old.text - bytes);
    memmove(bytes + at + new.length, bytes + at + old.length, size - at - old.length);
    memcpy(bytes + at, copy, new.length);
    return size - old.length + new.length;
}

static Str random_peer(Str text, Str token, unsigned *seed) {
    if (character_class(token.text[0]) == '+')
        return random_entry(operators, seed);
    if (is_listed(types, token))
        return random_entry(types, seed);
    if (isdigit((uint8_t)token.text[0]) || rand_r(seed) % 4 == 0)
        return random_entry(numbers, seed);
    return random_token(text, 'a', seed);
}

// NOLINTBEGIN(readability-identifier-naming,misc-definitions-in-headers)
size_t LLVMFuzzerMutate(char *bytes, size_t size, size_t room);

size_t LLVMFuzzerCustomMutator(char *bytes, size_t size, size_t room, unsigned seed) {
    unsigned kind = (unsigned)rand_r(&seed) % 16;
    if (size < 2 || kind < 2)
        return LLVMFuzzerMutate(bytes, size, room);
    Str text = {bytes + 1, size - 1};
    Str token = random_token(text, kind < 5 ? 0 : kind == 5 ? '+' : 'a', &seed);
    Str line = random_line(text, &seed);
    switch (kind) {
    case 2:
        return replace(bytes, size, room, token, STR(""));
    case 3:
        return replace(bytes, size, room, token, random_token(text, 0, &seed));
    case 4:
        bytes[0] = (char)rand_r(&seed);
        return size;
    case 6:
        return replace(bytes, size, room, line, STR(""));
    case 7:
        return replace(bytes, size, room, (Str){line.text, 0}, random_line(text, &seed));
    case 8:
        return replace(bytes, size, room, (Str){token.text, 0},
                       random_entry(is_listed(types, token) ? specifiers : prefixes, &seed));
    default:
        return replace(bytes, size, room, token, random_peer(text, token, &seed));
    }
}
// NOLINTEND(readability-identifier-naming,misc-definitions-in-headers)
