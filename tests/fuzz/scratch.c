// The scratch folder, and its two fences. The fuzzers are linked with --wrap for the calls that
// open files, which keeps the tools inside the folder. Behind that the kernel refuses to start any
// program, or to write elsewhere than libFuzzer must, whichever call is used.
#include "scratch.h"

#include "base/fail.h"
#include "base/options.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/landlock.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LARGEST_FILE = 8 << 20 };

static bool is_confined;

static void require(bool holds, const char *what) {
    if (!holds) {
        perror(what);
        abort();
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
int __real_openat(int folder, const char *path, int flags, mode_t mode);
int __real_glob(const char *pattern, int flags, int (*report)(const char *, int), glob_t *found);

int __wrap_openat(int folder, const char *path, int flags, mode_t mode) {
    if (!is_confined || (path[0] != '/' && !strstr(path, "..")))
        return __real_openat(folder, path, flags, mode);
    errno = EACCES;
    return -1;
}

int __wrap_open(const char *path, int flags, mode_t mode) {
    return __wrap_openat(AT_FDCWD, path, flags, mode);
}

// A pattern with no slash cannot climb out by way of ".*".
int __wrap_glob(const char *pattern, int flags, int (*report)(const char *, int), glob_t *found) {
    return __real_glob(strchr(pattern, '/') ? "" : pattern, flags, report, found);
}

// The leak checker could not stop libFuzzer's thread, which stays outside the fence.
int __lsan_is_turned_off(void) {
    return is_confined;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

static void restrict_process(bool may_write) {
    // The sanitizers start their symbolizer when it is first needed, which must be before this.
    char place[64];
    __sanitizer_symbolize_pc(__builtin_return_address(0), "%f", place, sizeof place);
    uint64_t reading = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
    struct landlock_ruleset_attr refused = {(2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1) & ~reading};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &refused, sizeof refused, 0);
    require(rules >= 0, "Landlock");
    const char *folders[] = {"../corpus", "../findings", "."};
    for (size_t i = 0; i < COUNT_OF(folders) - !may_write; i++) {
        struct landlock_path_beneath_attr allowed = {
            refused.handled_access_fs & ~LANDLOCK_ACCESS_FS_EXECUTE, open(folders[i], O_PATH)};
        require(syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &allowed, 0) == 0,
                folders[i]);
    }
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                syscall(SYS_landlock_restrict_self, rules, 0) == 0,
            "Landlock");
}

bool scratch_confine(bool may_write) {
    if (is_confined)
        return false;
    // A few bytes of input may fairly ask for an output that would fill the disk.
    signal(SIGXFSZ, SIG_IGN);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){LARGEST_FILE, LARGEST_FILE}) == 0, "limit");
    restrict_process(may_write);
    is_confined = true;
    return true;
}

void scratch_write(const char *name, Str bytes) {
    int file = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    require(write(file, bytes.text, bytes.length) == (ssize_t)bytes.length &&
                ftruncate(file, (off_t)bytes.length) == 0,
            name);
    close(file);
}

bool scratch_run(Arena *arena, ToolMain *tool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    StringList words = split_words(arena, arena_vformat(arena, format, arguments));
    va_end(arguments);
    return tool(arena, expand_response_files(arena, words)) == 0;
}

static const char object_text[] =
    ".globl _start, main, function, data, local_to_thread; .weak absent; .comm common, 8, 8\n"
    ".type function, @function; .type data, @object\n"
    "_start: .cfi_startproc; nop; main: jump function; .cfi_endproc\n"
    ".section .text.function, \"ax\"; function: jump absent; .size function, . - function\n"
    ".section .text.shared, \"axG\", @progbits, shared, comdat; .weak shared; shared: ret\n"
    ".section .rodata; .long 1\n"
    ".section .rodata.str1.1, \"aMS\", @progbits, 1; text: .string \"text\"\n"
    ".data; .balign 16; data: .quad text, common, main; .size data, 24\n"
    ".section .init_array.00101, \"aw\"; .quad function\n"
    ".section .tdata, \"awT\"; local_to_thread: .long 1\n"
    ".section .tbss, \"awT\", @nobits; .zero 4\n"
    ".section .note.small, \"a\", @note; .long 0, 0, 1\n"
    ".section .comment; .byte 0\n"
    ".bss; .zero 64\n";

void scratch_make_objects(Arena *arena) {
    const char *processors[][2] = {{"x86_64", "jmp"}, {"aarch64", "b"}};
    for (size_t i = 0; i < COUNT_OF(processors); i++) {
        const char *name = processors[i][0];
        scratch_write("object.s", str_from(arena_format(arena, ".macro jump to; %s \\to; .endm\n%s",
                                                        processors[i][1], object_text)));
        require(scratch_run(arena, as_main, "--target=%s-linux-gnu object.s -o %s.o", name, name) &&
                    scratch_run(arena, ld_main, "-shared %s.o -o lib%s.so", name, name) &&
                    scratch_run(arena, ar_main, "rc lib%s.a %s.o", name, name),
                name);
    }
}
