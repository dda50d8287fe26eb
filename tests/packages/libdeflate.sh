# A hand-written makefile; target attributes and intrinsics, chosen at run time.
# needs: zlib1g-dev
$MAKE -j"$JOBS" USE_SHARED_LIB=1 all test_programs
LD_LIBRARY_PATH=$TREE ldd gzip | ours libdeflate
$MAKE USE_SHARED_LIB=1 check
printf '%s\n' test_* | at_least 6 . # The check runs each of them, and prints nothing.
