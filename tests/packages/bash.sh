# Autoconf; old-style definitions, longjmp, its own malloc.
# needs: bison libncurses-dev
./configure
$MAKE -j"$JOBS" all recho zecho printenv xcase
cp recho zecho printenv xcase tests
cd tests
for test in arith arith-for array2 assoc braces case cond dollars exp-tests func getopts heredoc ifs more-exp posix2 quote; do
    BUILD_DIR=$TREE THIS_SH=$TREE/bash BASH_TSTOUT=$TMPDIR/out PATH=$PWD:$PATH sh "run-$test"
done
