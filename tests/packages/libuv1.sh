# CMake with Ninja; threads, signals, processes and raw system calls. No test here uses the network.
# needs: cmake ninja-build
cmake -B out -G Ninja -DBUILD_TESTING=ON
ninja -C out -j"$JOBS" uv_run_tests
ldd out/uv_run_tests | ours libuv
export UV_RUN_AS_ROOT=1 UV_TEST_TIMEOUT_MULTIPLIER=4
chosen='async|barrier|condvar|semaphore|thread_|timer|idna|utf8|strs|random|queue|fs_(file|read|write|stat|sym|mk)'
for test in $(out/uv_run_tests --list | grep -oE "^($chosen)\w*") spawn_{exit_code,stdout,stdin} pipe_ping_pong; do
    out/uv_run_tests "$test"
done | tee test.log
at_least 60 '^ok ' test.log
