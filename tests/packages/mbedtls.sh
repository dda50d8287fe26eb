# CMake; -Werror, multiplication and AES in inline assembly.
# needs: cmake faketime ninja-build python3
cmake -B out -G Ninja -DUSE_SHARED_MBEDTLS_LIBRARY=ON -DUSE_STATIC_MBEDTLS_LIBRARY=OFF -DENABLE_PROGRAMS=OFF
ninja -C out -j"$JOBS"
ldd out/tests/test_suite_rsa | ours libmbedcrypto
# The tests' certificates hold at the date of the release.
faketime "$(awk '/^= .* [0-9-]+$/ { print $NF; exit }' ChangeLog)" \
    ctest --test-dir out -j"$JOBS" --output-on-failure -E psa | tee test.log
at_least 70 ' Passed ' test.log
