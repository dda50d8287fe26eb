# Meson; a parser made by Bison, a version script, tests in C and Python.
# needs: meson pkgconf bison libxml2-dev xkb-data
meson setup out --buildtype=plain -Denable-{docs,x11,wayland}=false
meson compile -C out -j "$JOBS"
ldd out/xkbcli-compile-keymap | ours libxkbcommon
meson test -C out --num-processes "$JOBS" -t 4 --no-suite python-tests | tee test.log
at_least 15 ' OK ' test.log
