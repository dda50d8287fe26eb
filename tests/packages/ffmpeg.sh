# Its own configure script; inline assembly for MMX and SSE, and calls that only dead code makes.
./configure --cc="$CC" --optflags="$CFLAGS" --enable-shared --disable-static --disable-autodetect \
    --disable-x86asm --disable-doc --disable-network --disable-debug
$MAKE -j"$JOBS"
LD_LIBRARY_PATH=$(printf "$TREE/%s:" lib*)
export LD_LIBRARY_PATH
ldd ffmpeg | ours libavcodec
$MAKE -j"$JOBS" fate-libavutil fate-libavcodec fate-acodec fate-vsynth3 | tee test.log
at_least 200 '^TEST ' test.log
