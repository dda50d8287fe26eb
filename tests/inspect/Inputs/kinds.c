// A symbol of each kind.
#include <stdio.h>

int common, data = 1, large[40000];
const char constant[] = "two\nlines\tand a tab";
static int zeroed;
__thread int per_thread = 1;
__attribute__((weak)) int weak_data = 2;
__attribute__((weak)) int weak_missing(void);
__attribute__((visibility("hidden"))) int a_hidden_name_that_is_too_long_for_its_column;
int mangled(int) __asm__("_ZN5space8functionEi");

int mangled(int value) {
    return value + zeroed++;
}

static int (*choose(void))(int) {
    return mangled;
}

int indirect(int) __attribute__((ifunc("choose")));

int main(void) {
    fputs(constant, stdout);
    return weak_missing ? weak_missing() : indirect(per_thread);
}

__asm__(
    ".globl absolute; absolute = -5; .largecomm far, 16, 8\n"
    ".pushsection .data.once, \"awG\", @progbits, once, comdat\n"
    ".type once, @gnu_unique_object; once: .byte 0; .popsection\n"
    ".pushsection .note.own, \"\", @note; .long 4, 3, 77; .asciz \"own\", \"abc\"; .popsection");
