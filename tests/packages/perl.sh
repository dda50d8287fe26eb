# Configure, a shell script that reads the preprocessor's and nm's output; huge macros, loadable modules.
./Configure -des -Dcc="$CC" -Doptimize="$CFLAGS" -Duseshrplib -Dusethreads
$MAKE -j"$JOBS" test_prep
export LD_LIBRARY_PATH=$TREE
ldd perl | ours libperl
cd t
TEST_JOBS=$JOBS ./perl harness {base,cmd,comp,opbasic,mro}/*.t op/{pack,sprintf,sprintf2,numconvert,hash,sort,64bitint}.t \
    re/{pat,regexp}.t ../ext/XS-APItest/t/{call,hash,printf}.t ../dist/Storable/t/*.t | tee test.log
at_least 1 '^All tests successful' test.log
