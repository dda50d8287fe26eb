# Hand-written makefiles; forced inlining with constant arguments, unaligned access.
# needs: file python3
$MAKE -j"$JOBS" -C lib liblz4
$MAKE -j"$JOBS" -C programs lz4
$MAKE -j"$JOBS" -C tests datagen fuzzer frametest
$MAKE -C tests test-lz4-basic
LD_LIBRARY_PATH=$TREE/lib
export LD_LIBRARY_PATH
# shellcheck disable=SC2086
$CC $CFLAGS -Ilib examples/simple_buffer.c -Llib -llz4 -o simple_buffer
ldd simple_buffer | ours liblz4
./simple_buffer
tests/fuzzer -s1 -i30 2>&1 | at_least 1 'all tests completed successfully'
tests/frametest -s1 -i30 2>&1 | at_least 1 'All tests completed'
