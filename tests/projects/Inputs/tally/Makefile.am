lib_LTLIBRARIES = libtally.la
libtally_la_SOURCES = tally.c tally.h
libtally_la_LDFLAGS = -version-info 1 -no-undefined -export-symbols-regex '^tally_'
bin_PROGRAMS = tally
tally_SOURCES = main.c
tally_LDADD = libtally.la
