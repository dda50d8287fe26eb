# Meson; cleanup attributes, atomics, constructors, resources embedded with ld -r and objcopy.
# needs: meson pkgconf gettext libffi-dev libpcre2-dev zlib1g-dev
meson setup out --buildtype=plain --wrap-mode=nodownload -Dselinux=disabled -Dlibmount=disabled -Dnls=disabled
meson compile -C out -j "$JOBS"
ldd out/gobject/tests/signals | ours libglib-2.0
as_user=()
if ((EUID == 0)); then # The tests expect to be refused some things, such as writing in /usr.
    chmod a+rx "$TREE/.."
    chown -R nobody "$TREE" "$TMPDIR"
    as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups env "HOME=$TMPDIR"
        "PATH=${PATH%%:*}:/usr/bin:/bin")
fi
"${as_user[@]}" unshare --map-current-user --net meson test -C out --no-rebuild --num-processes "$JOBS" -t 4 \
    --suite glib:glib --suite glib:gobject --suite glib:gmodule --no-suite slow --no-suite flaky | tee test.log
at_least 180 ' OK ' test.log
