# zlib's makefile tests the static and the shared library; then all is linked statically.
CHOST=aarch64-linux-gnu ./configure
$MAKE -j"$JOBS"
$MAKE test QEMU_RUN="$EMULATOR" | tee test.log
at_least 3 'zlib (shared |64-bit )?test OK' test.log
rm example minigzip
$MAKE teststatic TEST_LDFLAGS='-static -L. libz.a' QEMU_RUN=qemu-aarch64 | at_least 1 'zlib test OK'
