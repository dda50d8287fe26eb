# CMake; variadic functions, atomic builtins, symbol versions from --default-symver.
# needs: cmake
cmake -B out -DCMAKE_MAKE_PROGRAM="$MAKE" -DJANSSON_BUILD_SHARED_LIBS=ON -DJANSSON_BUILD_DOCS=OFF
cd out
$MAKE -j"$JOBS"
ldd bin/json_process | ours libjansson
ctest -j"$JOBS" --output-on-failure | tee test.log
at_least 180 ' Passed ' test.log
