# CMake with Ninja; templates made by repeated inclusion, very large constant tables.
# needs: cmake ninja-build
cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=None
cd out
ninja -j"$JOBS"
# shellcheck disable=SC2086 # The project links its own tool statically.
$CC $CFLAGS -I../c/include ../c/tools/brotli.c -L. -lbrotli{enc,dec,common} -Wl,-rpath,"$PWD" -o brotli
ldd brotli | ours libbrotlienc
ctest -j"$JOBS" --output-on-failure | tee test.log
at_least 14 ' Passed ' test.log
