# Libtool with assembly; every corner of the calling convention, closures, hand-written unwind tables.
# needs: dejagnu
./configure --disable-static --disable-docs --disable-builddir --disable-multi-os-directory
$MAKE -j"$JOBS"
cd testsuite
$MAKE check RUNTESTFLAGS='call.exp closure.exp complex.exp go.exp'
at_least 1000 '^PASS: ' libffi.sum
