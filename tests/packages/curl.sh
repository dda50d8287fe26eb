# Autotools and libtool, with some hundreds of probes; type-checking macros, hidden symbols.
# The tests start their own servers, in a network namespace that has loopback alone.
# needs: iproute2 libssl-dev perl zlib1g-dev autoconf automake libtool
autoreconf -fi
./configure --with-openssl --disable-static --disable-ldap --disable-manual --enable-versioned-symbols
$MAKE -j"$JOBS"
./libtool --mode=execute ldd src/curl | ours 'libcurl[-a-z]*'
$MAKE -j"$JOBS" -C tests/server
$MAKE -j"$JOBS" -C tests/libtest lib{500,505,508,510,557} libhostname.la
cd tests
unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' - \
    perl runtests.pl -a -n 1 to 18 22 to 28 30 to 60 100 to 110 200 to 205 500 505 508 510 557 | tee test.log
at_least 1 '^TESTDONE: [7-9][0-9] tests out of [0-9]+ reported OK: 100%' test.log
