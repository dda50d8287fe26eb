# CMake; a collector that scans registers, stacks and the data segment, and stops threads with signals.
# needs: cmake
cmake -B out -DCMAKE_MAKE_PROGRAM="$MAKE" -DCMAKE_BUILD_TYPE=None -Dbuild_tests=ON
cd out
$MAKE -j"$JOBS"
ldd gctest | ours libgc
ctest -j"$JOBS" --output-on-failure | tee test.log
at_least 12 ' Passed ' test.log
