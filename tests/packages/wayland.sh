# Meson; a code generator built on the way, .incbin, tests gathered in a section, calls through libffi.
# needs: meson pkgconf g++ libffi-dev libexpat1-dev libxml2-dev
meson setup out --buildtype=plain -Ddocumentation=false
meson compile -C out -j "$JOBS"
ldd out/tests/display-test | ours libwayland-client
meson test -C out --num-processes "$JOBS" -t 4 | tee test.log
at_least 23 ' OK ' test.log
