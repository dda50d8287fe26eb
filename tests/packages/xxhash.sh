# A hand-written makefile; SSE2 intrinsics, 128-bit products, forced inlining.
$MAKE -j"$JOBS" lib xxhsum
$MAKE check test-xxhsum-c 2>&1 | tee test.log
at_least 1 'checks completed successfully' test.log
