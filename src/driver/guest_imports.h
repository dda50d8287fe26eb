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
    "_longjmp", "_setjmp", "abort", "abs", "access", "alarm", "aligned_alloc", "asctime",
    "asprintf", "atof", "atoi", "atol", "atoll", "basename", "bcmp", "bsearch", "bzero", "calloc",
    "cfmakeraw", "chdir", "chmod", "clearerr", "clock", "clock_gettime", "close", "closedir",
    "ctime", "difftime", "dirname", "div", "dprintf", "drand48", "dup", "dup2", "err", "errx",
    "exit", "fclose", "fcntl", "fcntl64", "fdopen", "feof", "ferror", "fflush", "ffs", "fgetc",
    "fgetpos", "fgets", "fileno", "fmemopen", "fnmatch", "fopen", "fopen64", "fprintf", "fputc",
    "fputs", "fread", "free", "freopen", "fscanf", "fseek", "fseeko", "fseeko64", "fsetpos",
    "fstat", "fstat64", "fsync", "ftell", "ftello", "ftello64", "ftruncate", "fwrite", "getc",
    "getc_unlocked", "getchar", "getchar_unlocked", "getcwd", "getdelim", "getenv", "getline",
    "getopt", "getopt_long", "getpid", "gettimeofday", "getuid", "gmtime", "gmtime_r", "htonl",
    "htons", "ioctl", "isalnum", "isalpha", "isascii", "isatty", "isblank", "iscntrl", "isdigit",
    "isgraph", "islower", "isprint", "ispunct", "isspace", "isupper", "iswalnum", "iswalpha",
    "iswdigit", "iswprint", "iswspace", "isxdigit", "labs", "ldiv", "llabs", "lldiv", "localeconv",
    "localtime", "localtime_r", "longjmp", "lrand48", "lseek", "lseek64", "lstat", "lstat64",
    "malloc", "mblen", "mbrtowc", "mbstowcs", "mbtowc", "memchr", "memcmp", "memcpy", "memmem",
    "memmove", "mempcpy", "memrchr", "memset", "mkdir", "mkstemp", "mktime", "nanosleep", "ntohl",
    "ntohs", "open", "open64", "open_memstream", "opendir", "perror", "pipe", "poll",
    "posix_memalign", "pread", "printf", "putc", "putc_unlocked", "putchar", "putchar_unlocked",
    "puts", "pwrite", "qsort", "qsort_r", "raise", "rand", "rand_r", "random", "read", "readdir",
    "readdir64", "realloc", "reallocarray", "regcomp", "regerror", "regexec", "regfree", "remove",
    "rename", "rewind", "rmdir", "scanf", "select", "setbuf", "setenv", "setjmp", "setlocale",
    "setvbuf", "sigaction", "sigaddset", "sigemptyset", "siglongjmp", "signal", "sigprocmask",
    "sleep", "snprintf", "sprintf", "srand", "srand48", "srandom", "sscanf", "stat", "stat64",
    "stpcpy", "strcasecmp", "strcasestr", "strcat", "strchr", "strcmp", "strcoll", "strcpy",
    "strcspn", "strdup", "strerror", "strftime", "strlen", "strncasecmp", "strncat", "strncmp",
    "strncpy", "strndup", "strnlen", "strpbrk", "strrchr", "strsep", "strspn", "strstr", "strtod",
    "strtof", "strtoimax", "strtok", "strtok_r", "strtol", "strtold", "strtoll", "strtoul",
    "strtoull", "strtoumax", "strxfrm", "sysconf", "tcgetattr", "tcsetattr", "time", "timespec_get",
    "tmpfile", "tolower", "toupper", "towlower", "towupper", "ungetc", "unlink", "unsetenv",
    "usleep", "vasprintf", "vfprintf", "vprintf", "vsnprintf", "vsprintf", "warn", "warnx",
    "wcrtomb", "wcscmp", "wcscpy", "wcslen", "wcstombs", "wctomb", "wcwidth", "write",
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
