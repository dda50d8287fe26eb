// The headers of a program that embeds Python and uses much of the C library.
#include <python3.11/Python.h>

#include <arpa/inet.h>
#include <complex.h>
#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <fenv.h>
#include <gmp.h>
#include <link.h>
#include <locale.h>
#include <mpfr.h>
#include <netdb.h>
#include <netinet/in.h>
#include <regex.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>
#include <threads.h>
#include <wctype.h>
#include <zstd.h>
