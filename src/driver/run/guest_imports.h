// The functions that a guest may call, sorted for bsearch. None of them tells which program a
// process runs, starts a thread or a process, loads code or unwinds the stack, and Kiln leaves no
// trace in their state.
#pragma once

typedef char ImportName[24];

// clang-format off
static const ImportName guest_functions[] = {
    "_Exit", "__assert_fail", "__ctype_b_loc", "__ctype_get_mb_cur_max", "__ctype_tolower_loc",
    "__ctype_toupper_loc", "__errno_location", "__getdelim", "__isoc23_fscanf", "__isoc23_scanf",
    "__isoc23_sscanf", "__isoc23_strtol", "__isoc23_strtoll", "__isoc23_strtoul",
    "__isoc23_strtoull", "__isoc99_fscanf", "__isoc99_scanf", "__isoc99_sscanf", "__isoc99_vfscanf",
    "__isoc99_vscanf", "__isoc99_vsscanf", "__overflow", "__posix_getopt", "__sigsetjmp",
    "__stack_chk_fail", "__sysv_signal", "__uflow", "__xpg_basename", "__xpg_strerror_r", "_exit",
    "_longjmp", "_setjmp", "abort", "abs", "access", "alarm", "aligned_alloc", "alphasort",
    "asctime", "asctime_r", "asprintf", "atof", "atoi", "atol", "atoll", "basename", "bcmp",
    "bcopy", "bsearch", "bzero", "calloc", "cfmakeraw", "chdir", "chmod", "clearerr", "clock",
    "clock_getres", "clock_gettime", "clock_nanosleep", "close", "closedir", "creat", "ctime",
    "ctime_r", "difftime", "dirname", "div", "dprintf", "drand48", "dup", "dup2", "err", "errx",
    "exit", "explicit_bzero", "fchmod", "fclose", "fcntl", "fcntl64", "fdatasync", "fdopen", "feof",
    "ferror", "fflush", "ffs", "fgetc", "fgetc_unlocked", "fgetpos", "fgets", "fileno", "fmemopen",
    "fnmatch", "fopen", "fopen64", "fprintf", "fputc", "fputc_unlocked", "fputs", "fputs_unlocked",
    "fread", "fread_unlocked", "free", "freopen", "fscanf", "fseek", "fseeko", "fseeko64",
    "fsetpos", "fstat", "fstat64", "fsync", "ftell", "ftello", "ftello64", "ftruncate",
    "ftruncate64", "fwrite", "fwrite_unlocked", "getc", "getc_unlocked", "getchar",
    "getchar_unlocked", "getcwd", "getdelim", "getenv", "geteuid", "getgid", "getline", "getopt",
    "getopt_long", "getpagesize", "getpid", "getrandom", "getrusage", "gettimeofday", "getuid",
    "gmtime", "gmtime_r", "htonl", "htons", "imaxabs", "index", "ioctl", "isalnum", "isalpha",
    "isascii", "isatty", "isblank", "iscntrl", "isdigit", "isgraph", "islower", "isprint",
    "ispunct", "isspace", "isupper", "iswalnum", "iswalpha", "iswdigit", "iswlower", "iswprint",
    "iswpunct", "iswspace", "iswupper", "isxdigit", "labs", "ldiv", "llabs", "lldiv", "localeconv",
    "localtime", "localtime_r", "longjmp", "lrand48", "lseek", "lseek64", "lstat", "lstat64",
    "malloc", "mblen", "mbrlen", "mbrtowc", "mbstowcs", "mbtowc", "memccpy", "memchr", "memcmp",
    "memcpy", "memmem", "memmove", "mempcpy", "memrchr", "memset", "mkdir", "mkdtemp", "mkstemp",
    "mktime", "mmap", "mmap64", "munmap", "nanosleep", "ntohl", "ntohs", "open", "open64",
    "open_memstream", "opendir", "perror", "pipe", "poll", "posix_memalign", "pread", "pread64",
    "printf", "putc", "putc_unlocked", "putchar", "putchar_unlocked", "putenv", "puts", "pwrite",
    "pwrite64", "qsort", "qsort_r", "raise", "rand", "rand_r", "random", "read", "readdir",
    "readdir64", "realloc", "reallocarray", "regcomp", "regerror", "regexec", "regfree", "remove",
    "rename", "rewind", "rewinddir", "rindex", "rmdir", "scandir", "scanf", "select", "setbuf",
    "setenv", "setjmp", "setlinebuf", "setlocale", "setvbuf", "sigaction", "sigaddset",
    "sigemptyset", "siglongjmp", "signal", "sigprocmask", "sleep", "snprintf", "sprintf", "srand",
    "srand48", "srandom", "sscanf", "stat", "stat64", "stpcpy", "strcasecmp", "strcasestr",
    "strcat", "strchr", "strchrnul", "strcmp", "strcoll", "strcpy", "strcspn", "strdup", "strerror",
    "strerror_r", "strftime", "strlcat", "strlcpy", "strlen", "strncasecmp", "strncat", "strncmp",
    "strncpy", "strndup", "strnlen", "strpbrk", "strptime", "strrchr", "strsep", "strsignal",
    "strspn", "strstr", "strtod", "strtof", "strtoimax", "strtok", "strtok_r", "strtol", "strtold",
    "strtoll", "strtoul", "strtoull", "strtoumax", "strverscmp", "strxfrm", "sysconf", "tcflush",
    "tcgetattr", "tcsetattr", "time", "timegm", "times", "timespec_get", "tmpfile", "tolower",
    "toupper", "towlower", "towupper", "truncate", "truncate64", "tzset", "umask", "ungetc",
    "unlink", "unsetenv", "usleep", "utime", "vasprintf", "vdprintf", "vfprintf", "vfscanf",
    "vprintf", "vscanf", "vsnprintf", "vsprintf", "vsscanf", "warn", "warnx", "wcrtomb", "wcscat",
    "wcschr", "wcscmp", "wcscpy", "wcslen", "wcsncmp", "wcsncpy", "wcsstr", "wcstombs", "wctomb",
    "wcwidth", "write",
};

// These may also end in f or l.
static const ImportName guest_mathematics[] = {
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "copysign", "cos",
    "cosh", "erf", "erfc", "exp", "exp2", "expm1", "fabs", "fdim", "floor", "fma", "fmax", "fmin",
    "fmod", "frexp", "hypot", "ldexp", "llrint", "llround", "log", "log10", "log1p", "log2",
    "lrint", "lround", "modf", "nan", "nearbyint", "nextafter", "pow", "remainder", "rint", "round",
    "scalbn", "sin", "sincos", "sinh", "sqrt", "tan", "tanh", "tgamma", "trunc",
};
// clang-format on
