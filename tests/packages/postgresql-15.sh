# Autoconf and recursive makefiles; sigsetjmp, spin locks, 128-bit integers, modules that call back
# into the program. The server listens on a Unix socket alone, and refuses to run as root.
# needs: bison flex perl zlib1g-dev
./configure --without-readline
$MAKE -j"$JOBS"
as_user=()
if ((EUID == 0)); then
    chmod a+rx "$TREE/.."
    chown -R nobody "$TREE" "$TMPDIR"
    as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
fi
"${as_user[@]}" "$MAKE" check MAX_CONNECTIONS=$((2 * JOBS)) | tee test.log
at_least 1 'All 2[0-9]{2} tests passed' test.log
libraries=$TREE/tmp_install/usr/local/pgsql/lib
LD_LIBRARY_PATH=$libraries ldd src/bin/psql/psql | ours libpq
