# Autotools and libtool; a version script with many nodes, and a generated test of every function.
# needs: autoconf automake libtool pkgconf zlib1g-dev
autoreconf -fi
./configure --disable-static --without-python --without-http --without-ftp
$MAKE -j"$JOBS"
$MAKE -j"$JOBS" testapi testchar testdict # Debian leaves out the data of the other tests.
./libtool --mode=execute ldd xmllint | ours libxml2
./testapi | tee test.log
at_least 1 '^Total: [0-9]{3,} functions, [0-9]+ tests, 0 errors' test.log
./testchar
./testdict
