# Autoconf; a bytecode machine, exact conversion of floating point, big numbers, threads.
# needs: zlib1g-dev
cd unix
./configure --enable-shared --enable-threads
$MAKE -j"$JOBS" CFLAGS_OPTIMIZE= binaries tcltest
LD_LIBRARY_PATH=$PWD ldd tclsh | ours 'libtcl8.6'
$MAKE CFLAGS_OPTIMIZE= test-tcl \
    TESTFLAGS="-file '$(echo {expr,string,binary,format,scan,dict,list,regexp,execute,coroutine,oo,util}.test)'" | tee test.log
at_least 1 '^all.tcl:\s+Total\s+[0-9]{4,}\s.*Failed\s+0$' test.log
