# Autotools and libtool; hundreds of assembly files made by m4, for every x86-64 processor; inline assembly.
# needs: autoconf automake libtool m4
autoreconf -fi
./configure --disable-static --enable-fat
$MAKE -j"$JOBS"
$MAKE -j"$JOBS" check
./libtool --mode=execute ldd tests/mpz/t-mul | ours libgmp
at_least 170 '^:test-result: PASS' tests/{,*/}*.trs
