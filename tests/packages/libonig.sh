# Autotools and libtool; a regular-expression machine that runs on computed goto.
# needs: autoconf automake libtool
autoreconf -fi
./configure --disable-static
$MAKE -j"$JOBS"
$MAKE -j"$JOBS" -C test check
./libtool --mode=execute ldd test/test_utf8 | ours libonig
at_least 4 'RESULT +SUCC: +[0-9]+, +FAIL: 0, +ERROR: 0' test/*.log
