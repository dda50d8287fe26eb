# Autotools with gnulib, whose probes and tests try the corners of the compiler and the C library.
# needs: autoconf automake autopoint bison gperf texinfo perl
shopt -s nullglob
autoreconf -fi
FORCE_UNSAFE_CONFIGURE=1 ./configure --disable-nls
$MAKE -j"$JOBS"
as_user=()
if ((EUID == 0)); then # As root, some tests would mount file systems.
    chmod a+rx "$TREE/.."
    chown -R nobody "$TREE" "$TMPDIR"
    as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
fi
"${as_user[@]}" unshare --map-current-user --net "$MAKE" -j"$JOBS" check \
    TESTS="$(echo tests/misc/{sort,printf,seq,od,expr,numfmt,cksum,sha,md5,b2,base,wc,tr,cut,join,uniq}*.pl)" SUBDIRS=.
at_least 20 '^:test-result: PASS' tests/misc/*.trs
"${as_user[@]}" unshare --map-current-user --net "$MAKE" -j"$JOBS" -C gnulib-tests check
at_least 300 '^:test-result: PASS' gnulib-tests/*.trs
