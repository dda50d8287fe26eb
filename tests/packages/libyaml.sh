# Autotools and libtool; a scanner and an emitter written in large macros.
# needs: autoconf automake libtool
autoreconf -fi
./configure --disable-static
$MAKE -j"$JOBS" check
./libtool --mode=execute ldd tests/run-parser | ours libyaml-0
at_least 2 '^:test-result: PASS' tests/*.trs
tests/run-emitter examples/*.yaml | at_least 8 PASSED
