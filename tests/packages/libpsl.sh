# Meson; a generated automaton, hidden symbols, libraries found through pkg-config.
# needs: meson pkgconf libidn2-dev libunistring-dev publicsuffix
meson setup out --buildtype=plain -Druntime=libidn2 \
    -Dpsl_file=/usr/share/publicsuffix/public_suffix_list.dat \
    -Dpsl_testfile=/usr/share/doc/publicsuffix/examples/test_psl.txt
meson compile -C out -j "$JOBS"
ldd out/tools/psl | ours libpsl
meson test -C out --num-processes "$JOBS" -t 4 | tee test.log
at_least 8 ' OK ' test.log
