# Autoconf; some sixty assembly files made by m4, chosen at load time; 128-bit arithmetic.
# needs: m4 libgmp-dev
./configure --disable-static --disable-documentation --disable-openssl --enable-fat
$MAKE -j"$JOBS"
LD_LIBRARY_PATH=$TREE/.lib ldd tools/nettle-hash | ours libnettle
$MAKE -j"$JOBS" check 2>&1 | tee test.log
at_least 110 '^PASS: ' test.log
