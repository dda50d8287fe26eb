# Autotools; floating point and its formatting, MPFR, and extensions that the program loads.
# needs: autoconf automake autopoint bison libtool libmpfr-dev texinfo
touch doc/{gawk,gawkinet,gawkworkflow,pm-gawk}.texi # Debian leaves the manuals out.
autoreconf -fi
./configure --disable-nls
$MAKE -j"$JOBS" -C support
$MAKE -j"$JOBS" gawk
$MAKE -j"$JOBS" -C extension
$MAKE -C test arrayref arrayprm2 addcomma concat1 convfmt fsbs gsubtest hex intprec math mpfrieee \
    mpfrrnd negexp ofmt printf1 rand splitarr sprintfc substr fnmatch functab4 ordchr revout rwarray | tee test.log
at_least 24 '^[a-z0-9]+$' test.log
[[ -z $(find test -name '_*') ]] # A test that fails leaves its output.
