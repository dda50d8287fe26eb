#!/usr/bin/env bash
# Compares two tools on the samples, alone and together, under each set of options.
#   same-as-gnu.sh OURS THEIRS OPTIONS...
set -e
for options in "${@:3}"; do
    read -ra words <<< "$options"
    for files in kinds.o @samples; do
        echo "$2 $options $files"
        "$1" "${words[@]}" "$files" > ours
        "$2" "${words[@]}" "$files" > theirs
        diff theirs ours
    done
done
