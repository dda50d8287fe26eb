"""Times kiln-make beside ninja and GNU make, on generated trees."""
import random
import subprocess
from pathlib import Path

from conda_forge import conda_program
from timing import Command, Table, Timer, find_program

HEADERS = 2000
HEADERS_PER_OBJECT = 20
FILES_PER_FOLDER = 100
LIBRARY_FILES = 300

TREE_MAKEFILE = """\
OBJECTS := $(patsubst %.c,%.o,$(wildcard src/*/*.c))
program: $(OBJECTS)
\ttouch $@
%.o: %.c
\ttouch $@
-include $(OBJECTS:.o=.d)
"""
# Ninja moves what a dependency file says into its own log, and deletes the file.
TREE_NINJA = """\
rule compile
  command = cp $stem.d $out.d && touch $out
  depfile = $out.d
  deps = gcc
rule link
  command = touch $out
"""
LIBRARY_MAKEFILE = """\
library.a: $(patsubst %.c,%.o,$(wildcard *.c))
\t$(AR) rcs $@ $^
"""
LIBRARY_SOURCE = """\
#include <stdlib.h>
#include <string.h>
char *repeat_{number}(const char *text) {{
    size_t length = strlen(text);
    char *result = calloc({number} + 1, length + 1);
    for (size_t i = 0; result && i < {number}; i++)
        memcpy(result + i * length, text, length);
    return result;
}}
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


class Makes:
    def __init__(self, programs: Path, folder: Path, timer: Timer) -> None:
        self.kiln = programs / "kiln-make"
        self.ninja = conda_program(folder, "ninja", "1.13")
        self.folder = folder / "make"
        self.timer = timer

    def built_tree(self, count: int) -> Path:
        """A tree with `count` objects that is up to date both for make and for ninja."""
        tree = self.folder / f"objects-{count}"
        if (tree / "program").exists():
            return tree
        chooser = random.Random(count)
        headers = [f"include/{n // FILES_PER_FOLDER}/header{n}.h" for n in range(HEADERS)]
        stems = [f"src/{n // FILES_PER_FOLDER}/file{n}" for n in range(count)]
        for name in [*headers, *(f"{stem}.c" for stem in stems)]:
            write(tree / name, "")
        for stem in stems:
            needed = " \\\n ".join(chooser.sample(headers, HEADERS_PER_OBJECT))
            write(tree / f"{stem}.d", f"{stem}.o: {stem}.c {needed}\n")
        steps = [f"build {stem}.o: compile {stem}.c\n  stem = {stem}\n" for stem in stems]
        link = f"build program: link {' '.join(f'{stem}.o' for stem in stems)}\n"
        write(tree / "build.ninja", "".join([TREE_NINJA, *steps, link]))
        write(tree / "Makefile", TREE_MAKEFILE)
        subprocess.run([self.ninja, "-C", tree], check=True, capture_output=True)
        return tree

    def library(self) -> Path:
        tree = self.folder / "library"
        for number in range(1, LIBRARY_FILES + 1):
            write(tree / f"file{number}.c", LIBRARY_SOURCE.format(number=number))
        write(tree / "Makefile", LIBRARY_MAKEFILE)
        return tree

    def compare(self, only: str) -> None:
        table = Table("Nothing to do", "ninja")
        for count in [100, 1000, 10000]:
            name = f"{count} objects"
            if only in name:
                tree = self.built_tree(count)
                subprocess.run([self.kiln, "-sq", "-C", tree], check=True)
                commands: list[Command] = [
                    [self.kiln, "-C", tree],
                    [self.ninja, "-C", tree],
                ]
                table.add(name, *self.timer.compare(commands))
        name = f"library of {LIBRARY_FILES} files"
        if only in name:
            words: Command = ["-sB", "-j2", "-C", self.library()]
            tools = [f"{tool.upper()}={self.kiln.parent}/kiln-{tool}" for tool in ["cc", "ar"]]
            commands = [[self.kiln, *words, *tools], [find_program("make"), *words, "CC=tcc"]]
            table = Table("A whole build at -j2, beside GNU make with tcc", "GNU")
            table.add(name, *self.timer.compare(commands))
