"""Times kiln-make beside ninja and GNU make, on generated trees."""
import random
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from conda_forge import conda_program
from timing import Command, Table, Timer, find_program

HEADERS = 2000
FILES_PER_FOLDER = 100
LIBRARY_FILES = 300
CMAKE_LIBRARIES = 10

WILDCARD_MAKEFILE = """\
OBJECTS := $(patsubst %.c,%.o,$(wildcard {root}src/*/*.c))
program: $(OBJECTS)
\ttouch $@
%.o: %.c
\ttouch $@
-include $(OBJECTS:.o=.d)
"""
# As git has it: a line for each object, a static pattern rule, and hidden dependency files.
LISTED_MAKEFILE = """\
program:
{lines}
DEPENDENCIES := $(foreach object,$(OBJECTS),$(dir $(object)).depend/$(notdir $(object)).d)
program: $(OBJECTS)
\ttouch $@
$(OBJECTS): %.o: %.c
\ttouch $@
include $(wildcard $(DEPENDENCIES))
"""
# Ninja moves what a dependency file says into its own log, and deletes the file.
TREE_NINJA = """\
rule compile
  command = cat $needs > $out.d && : > $out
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


@dataclass
class Shape:
    name: str
    objects: int
    headers_per_object: int = 20
    root: str = ""
    is_like_git: bool = False


SHAPES = [
    *(Shape(f"{count} objects", count) for count in [100, 1000, 10000, 100000]),
    Shape("10000 in deep folders", 10000, root="third_party/vendor/product/modules/core/native/"),
    Shape("1000 in git's manner", 1000, headers_per_object=100, is_like_git=True),
]


def plan_of_calls(read: list[str], timed: set[str]) -> str:
    """The steps for bare_calls.c, folder by folder. Each is listed, for the built-in rules."""
    steps: dict[Path, list[str]] = defaultdict(lambda: ["l"])
    for letter, names in [("r", read), ("t", sorted(timed))]:
        for path in map(Path, names):
            steps[path.parent].append(letter + path.name)
    return "".join(f"{step}\0" for folder, own in steps.items() for step in [f"e{folder}", *own])


def write_tree(tree: Path, shape: Shape) -> None:
    chooser = random.Random(shape.objects)
    headers = [f"{shape.root}include/{n // FILES_PER_FOLDER}/header{n}.h" for n in range(HEADERS)]
    stems = [f"{shape.root}src/{n // FILES_PER_FOLDER}/file{n}" for n in range(shape.objects)]
    for name in [*headers, *(f"{stem}.c" for stem in stems)]:
        write(tree / name, "")
    steps, read, timed = [], ["Makefile"], {"program"}
    for stem in stems:
        needed = chooser.sample(headers, shape.headers_per_object)
        text = f"{stem}.o: " + " \\\n ".join([f"{stem}.c", *needed]) + "\n"
        name = f"{stem}.d"
        if shape.is_like_git:
            text += "".join(f"{header}:\n" for header in needed)
            name = f"{Path(stem).parent}/.depend/{Path(stem).name}.o.d"
        write(tree / name, text)
        steps.append(f"build {stem}.o: compile {stem}.c\n  needs = {name}\n")
        read.append(name)
        timed.update([f"{stem}.o", f"{stem}.c", *needed])
    link = f"build program: link {' '.join(f'{stem}.o' for stem in stems)}\n"
    write(tree / "build.ninja", "".join([TREE_NINJA, *steps, link]))
    lines = "\n".join(f"OBJECTS += {stem}.o" for stem in stems)
    makefile = LISTED_MAKEFILE if shape.is_like_git else WILDCARD_MAKEFILE
    write(tree / "Makefile", makefile.format(root=shape.root, lines=lines))
    write(tree / "plan", plan_of_calls(read, timed))


class Makes:
    def __init__(self, programs: Path, folder: Path, timer: Timer) -> None:
        self.kiln = programs / "kiln-make"
        self.ninja = conda_program(folder, "ninja", "1.13")
        self.folder = folder / "make"
        self.timer = timer
        self.bare_calls = folder / "bare_calls"
        source = Path(__file__).with_name("bare_calls.c")
        subprocess.run(["gcc", "-O2", "-D_GNU_SOURCE", source, "-o", self.bare_calls], check=True)

    def built_tree(self, shape: Shape) -> Path:
        """A tree that is up to date both for make and for ninja."""
        tree = self.folder / "-".join(shape.name.split())
        if not (tree / "program").exists():
            write_tree(tree, shape)
            subprocess.run([self.ninja, "-C", tree], check=True, capture_output=True)
        subprocess.run([self.kiln, "-sq", "-C", tree], check=True)
        return tree

    def cmake_build(self, program: Path) -> Command:
        """Builds a project of several libraries, and returns the command that did."""
        tree = self.folder / "cmake"
        if not (tree / "CMakeLists.txt").exists():
            lines = ["cmake_minimum_required(VERSION 3.20)", "project(libraries C)"]
            for library in range(CMAKE_LIBRARIES):
                names = [f"part{library}/file{n}.c" for n in range(FILES_PER_FOLDER)]
                for number, name in enumerate(names):
                    write(tree / name, LIBRARY_SOURCE.format(number=number))
                lines.append(f"add_library(part{library} {' '.join(names)})")
            write(tree / "CMakeLists.txt", "\n".join(lines))
        build = tree / program.name
        compiler = self.kiln.with_name("kiln-cc")
        tools = [f"-DCMAKE_MAKE_PROGRAM={program}", f"-DCMAKE_C_COMPILER={compiler}"]
        configure: Command = ["cmake", "-S", tree, "-B", build, *tools]
        command: Command = [program, "-C", build]
        for step in [configure, command, command]:  # make reads the .d files in its second run
            subprocess.run(step, check=True, capture_output=True)
        return command

    def library(self) -> Path:
        tree = self.folder / "library"
        for number in range(1, LIBRARY_FILES + 1):
            write(tree / f"file{number}.c", LIBRARY_SOURCE.format(number=number))
        write(tree / "Makefile", LIBRARY_MAKEFILE)
        return tree

    def compare(self, only: str) -> None:
        timings = {}
        for shape in SHAPES:
            if only in shape.name:
                tree = self.built_tree(shape)
                commands: list[Command] = [
                    [self.kiln, "-C", tree],
                    [self.ninja, "-C", tree],
                    [self.bare_calls, tree, "plan"],
                ]
                timings[shape.name] = self.timer.compare(commands)
        for column, peer in [(1, "ninja"), (2, "calls")] if timings else []:
            table = Table("Nothing to do", peer)
            for name, row in timings.items():
                table.add(name, row[0], row[column])
            table.summarise()
        name = f"{CMAKE_LIBRARIES} libraries"
        if only in name:
            commands = [self.cmake_build(make) for make in [self.kiln, Path(find_program("make"))]]
            table = Table("Nothing to do in CMake's makefiles, which start CMake itself", "GNU")
            table.add(name, *self.timer.compare(commands))
        name = f"library of {LIBRARY_FILES} files"
        if only in name:
            words: Command = ["-sB", "-j2", "-C", self.library()]
            tools = [f"{tool.upper()}={self.kiln.parent}/kiln-{tool}" for tool in ["cc", "ar"]]
            commands = [[self.kiln, *words, *tools], [find_program("make"), *words, "CC=tcc"]]
            table = Table("A whole build at -j2, beside GNU make with tcc", "GNU")
            table.add(name, *self.timer.compare(commands))
