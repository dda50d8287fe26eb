/* The SSE4.2 intrinsics. */
#include <smmintrin.h>
