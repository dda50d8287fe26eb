# Autotools and libtool; signal processing in floating point, with SSE and AVX chosen at run time.
# needs: autoconf automake libtool
autoreconf -fi
./configure --disable-static --disable-doc
$MAKE -j"$JOBS"
./libtool --mode=execute ldd opus_demo | ours libopus
SEED=1 $MAKE -j"$JOBS" check \
    TESTS="$(echo celt/tests/test_unit_{cwrs32,dft,entropy,laplace,mathops,mdct,rotation,types} tests/test_opus_{api,padding})"
at_least 10 '^:test-result: PASS' celt/tests/*.trs tests/*.trs
