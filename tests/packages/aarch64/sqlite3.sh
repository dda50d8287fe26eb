# The generators of its sources are built for this machine, and the tests use Debian's arm64 Tcl.
# needs: tcl
# shellcheck disable=SC2086 # $EMULATOR is a list of words
CPPFLAGS="-I$ROOT/usr/include/tcl8.6" BUILD_CC=cc \
    ./configure --host=aarch64-linux-gnu --disable-shared --disable-readline --disable-tcl
$MAKE -j"$JOBS" sqlite3 testfixture CROSS_BUILDING=yes LIBTCL=-ltcl8.6
for unit in select1 select4 join where expr func cast printf date index trigger1 insert update \
    window1 with1 json101 btree01 vacuum; do
    $EMULATOR ./testfixture "test/$unit.test" | tail -n 20 | tee -a test.log
done
at_least 18 '^0 errors out of [0-9]{2,} tests' test.log

query='select sum(value * value), round(avg(value), 1) from generate_series(1, 1000)'
[[ $($EMULATOR ./sqlite3 :memory: "$query") == '333833500|500.5' ]]
rm sqlite3
$MAKE sqlite3 CROSS_BUILDING=yes LTLINK_EXTRAS=-all-static
[[ $(qemu-aarch64 ./sqlite3 :memory: "$query") == '333833500|500.5' ]]
