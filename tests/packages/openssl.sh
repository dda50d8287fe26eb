# A Perl configurator; much generated assembly, which probes the assembler's version; loadable providers.
# needs: iproute2 perl
./Configure linux-x86_64 shared
$MAKE -j"$JOBS" build_sw
LD_LIBRARY_PATH=$TREE ldd apps/openssl | ours libcrypto
unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' - "$MAKE" test HARNESS_JOBS="$JOBS" \
    TESTS='test_evp test_bn test_ec test_rsa test_sha test_enc test_dgst test_internal_* test_x509 test_sslapi' | tee test.log
at_least 1 '^Result: PASS' test.log
at_least 20 '\.t \.* ok' test.log
