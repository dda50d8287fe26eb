# CMake; -Werror with many warnings, thread-local data, a version script, -Bsymbolic-functions.
# needs: cmake
cmake -B out -DCMAKE_MAKE_PROGRAM="$MAKE" -DBUILD_STATIC_LIBS=OFF
cd out
$MAKE -j"$JOBS"
ldd tests/test_parse | ours libjson-c
USE_VALGRIND=0 ctest -j"$JOBS" --output-on-failure | tee test.log
at_least 23 ' Passed ' test.log
