# Meson; tables made by generators built on the way.
# needs: meson
meson setup out --buildtype=plain -Ddocs=false
meson compile -C out -j "$JOBS"
ldd out/bin/fribidi | ours libfribidi
meson test -C out --num-processes "$JOBS" -t 4 | tee test.log
at_least 8 ' OK ' test.log
