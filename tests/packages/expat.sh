# Autotools and libtool; an XML parser whose tokenizer is included several times under different macros.
# needs: autoconf automake libtool
cd expat
./buildconf.sh
./configure --disable-static --without-docbook
$MAKE -j"$JOBS"
$MAKE -j"$JOBS" -C tests runtests
./libtool --mode=execute ldd xmlwf/xmlwf | ours libexpat
tests/runtests >test.log || true # Two tests that Debian adds fail with gcc too.
at_least 1 '^[0-9]+%: Checks: [0-9]{3,}' test.log
awk '/^FAIL/ && !/test_cdata_entity_suspend_/ { print; exit 1 }' test.log
