#!/bin/bash
# Usage: same-as-gnu.sh ASSEMBLER SOURCE SCRATCH
# Succeeds if ASSEMBLER and GNU as make the same loaded sections, relocations and symbols.
set -e
describe() {
    objdump -s "$1" | awk '/^Contents/ { shown = $4 !~ /^\.(debug|note\.gnu)/ } shown'
    objdump -r "$1" | awk '/^RELOC/ { section = $4 } /R_X86/ && section !~ /debug/ { print section, $0 }' | sort
    nm -S "$1" | grep -v ' U _GLOBAL_OFFSET_TABLE_$' || true
}
as "$2" -o "$3.gnu.o"
"$1" "$2" -o "$3.o"
diff <(describe "$3.gnu.o") <(describe "$3.o")
