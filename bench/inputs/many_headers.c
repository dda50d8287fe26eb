// Next to nothing but its headers.
#include "many_headers.h"

int main(void) {
    return puts(Py_GetVersion()) < 0 || ZSTD_versionNumber() == 0;
}
