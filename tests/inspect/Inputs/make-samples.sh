#!/usr/bin/env bash
# Makes one file of each kind in the current folder, and lists them in `samples`.
gcc -g -fPIC -fcommon -fcf-protection -c "$(dirname "$0")/kinds.c"
echo 'ONE { data; }; TWO { indirect; _Z*; } ONE;' > versions
gcc -shared kinds.o -Wl,--version-script=versions,--hash-style=both,-soname=libkinds.so -o libkinds.so
gcc kinds.o -Wl,-z,now,-z,pack-relative-relocs,-rpath=/opt -o program
gcc -s -no-pie kinds.o -o stripped
as -o empty.o < /dev/null
ar rc plain.a kinds.o empty.o
ar rcT thin.a kinds.o
echo kinds.o libkinds.so program stripped plain.a thin.a > samples
