/* The LZCNT intrinsics are among those on general registers. */
#include <x86gprintrin.h>
