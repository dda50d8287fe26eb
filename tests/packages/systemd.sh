# Meson; GNU C throughout: cleanup attributes, _Generic, statement expressions, tables in sections.
# Only tests that compute are built and run: others would look into the running system.
# needs: meson pkgconf gperf python3-jinja2 libcap-dev libmount-dev
meson setup out --buildtype=plain -Dmode=release -Dman=false -Dtranslations=false -Defi=false
tests=(test-{alloc-util,macro,hashmap,json,string-util,strv,parse-util,utf8,escape,prioq,siphash24,bus-error,bitmap,hexdecoct})
ninja -C out -j"$JOBS" "${tests[@]}" systemd systemctl
ldd out/test-json | ours 'libsystemd-shared-[0-9]*'
for test in "${tests[@]}"; do
    SYSTEMD_SLOW_TESTS=0 "out/$test"
done
out/systemctl --version | at_least 1 '^systemd [0-9]+'
