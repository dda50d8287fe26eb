# Autoconf; computed goto, register variables, a collector that scans the stack, coroutines in assembly.
# needs: autoconf bison ruby zlib1g-dev libffi-dev libyaml-dev
autoreconf -fi
./configure --enable-shared --disable-install-doc --disable-jit-support optflags="$CFLAGS"
$MAKE -j"$JOBS"
LD_LIBRARY_PATH=$TREE ldd ruby | ours 'libruby[-0-9.]*'
unshare --map-root-user --net "$MAKE" test-basic test-all \
    TESTS="$(echo ruby/test_{array,bignum,float,hash,integer,fiber,pack,sprintf,regexp,string,marshal}.rb)" | tee test.log
at_least 1 '^[0-9]{4,} tests, [0-9]+ assertions, 0 failures, 0 errors' test.log
