# CMake with Ninja and some hundreds of probes; parsers of many formats.
# needs: cmake ninja-build zlib1g-dev libbz2-dev liblzma-dev
cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=Debug -DENABLE_WERROR=OFF -DENABLE_{TAR,CPIO,CAT}_SHARED=ON -DENABLE_OPENSSL=OFF
ninja -C out -j"$JOBS"
ldd out/bin/bsdtar | ours libarchive
ctest --test-dir out -j"$JOBS" --output-on-failure -R 'read_format|write_format|compat|bsdcat' -E large | tee test.log
at_least 300 ' Passed ' test.log
