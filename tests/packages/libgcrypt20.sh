# Autotools and libtool; assembly files and inline assembly up to AVX2, with unwind directives.
# needs: autoconf automake libtool libgpg-error-dev
autoreconf -fi
./configure --disable-static --disable-doc
$MAKE -j"$JOBS"
./libtool --mode=execute ldd tests/basic | ours libgcrypt
$MAKE -C tests check TESTS='version t-secmem mpitests t-sexp t-convert t-mpi-bit t-mpi-point curves t-lock basic hmac t-kdf keygrip aeswrap' | tee test.log
at_least 14 '^PASS: ' test.log
