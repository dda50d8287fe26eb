# Autotools; -Werror, symbol versions, and tests that check the toolchain's own ELF and DWARF.
# needs: autoconf automake autopoint bison flex gawk m4 pkgconf zlib1g-dev libbz2-dev liblzma-dev bzip2
autoreconf -fi
./configure CFLAGS="$CFLAGS -g" --enable-maintainer-mode --disable-debuginfod --disable-libdebuginfod --disable-nls
$MAKE -j"$JOBS"
LD_LIBRARY_PATH=$TREE/libelf:$TREE/libdw ldd src/readelf | ours libdw
# shellcheck disable=SC2016 # The variable is make's.
# One test needs -m32. Another reads the debug files of the system's C library, and may stumble there.
$MAKE -j"$JOBS" -C tests check \
    TESTS="$($MAKE -s -C tests --eval='list: ; @printf "%s\n" $(TESTS)' list | grep -vE 'disasm-x86.sh|native-test' | xargs)"
at_least 200 '^:test-result: PASS' tests/*.trs
