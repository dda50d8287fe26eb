/* The BMI2 intrinsics are among those on general registers. */
#include <x86gprintrin.h>
