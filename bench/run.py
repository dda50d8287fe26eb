"""Times Kiln beside its peers on programs from Debian's source packages."""
import argparse
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from aarch64 import TRIPLE, InstructionCounts
from debian_source import source_package
from embedding import compare_libraries
from kinds import Kinds
from growth import show_growth
from linking import Links
from making import Makes
from optimized import Optimized
from timing import Command, Table, Timer, find_program
from tools import Tools
from whole_builds import WholeBuilds

HERE = Path(__file__).resolve().parent

# In order of size: a package, or None for this folder, and a file.
COMPILE_INPUTS: list[tuple[str | None, str]] = [
    ("zlib", "uncompr.c"),
    (None, "inputs/word_count.c"),
    ("lua5.4", "src/lmathlib.c"),
    ("zlib", "examples/gun.c"),
    ("bzip2", "bzip2.c"),
    ("lua5.4", "src/lparser.c"),
    ("lua5.4", "src/lvm.c"),
    ("zlib", "deflate.c"),
    ("sqlite3", "shell.c"),
    ("sqlite3", "sqlite3.c"),
]

# A package, a file, and the options with which gcc makes assembly text of it.
ASSEMBLE_INPUTS: list[tuple[str, str, list[str]]] = [
    ("zlib", "uncompr.c", ["-O2"]),
    ("zlib", "deflate.c", ["-O2"]),
    ("zlib", "deflate.c", ["-O2", "-g"]),
    ("lua5.4", "src/lvm.c", ["-O2", "-g"]),
    ("sqlite3", "shell.c", ["-O2"]),
    ("sqlite3", "shell.c", ["-O2", "-g"]),
    ("sqlite3", "sqlite3.c", ["-O0"]),
    ("sqlite3", "sqlite3.c", ["-O0", "-g"]),
    ("sqlite3", "sqlite3.c", ["-O0", "-masm=intel"]),
]


class Bench:
    def __init__(self, build: Path, seconds: float, only: str, is_full: bool) -> None:
        self.kiln = build / "bin" / "kiln-cc"
        self.folder = build / "bench"
        self.only = only
        self.is_full = is_full
        self.folder.mkdir(exist_ok=True)
        self.timer = Timer(self.folder / "measure", seconds)
        subprocess.run(
            ["gcc", "-O2", "-D_GNU_SOURCE", HERE / "measure.c", "-o", self.timer.program],
            check=True,
        )

    def package(self, name: str) -> Path:
        tree = source_package(self.folder, name)
        if name == "sqlite3" and not (tree / "shell.c").exists():
            for command in [["./configure", "--disable-tcl"], ["make", "sqlite3.c", "shell.c"]]:
                subprocess.run(command, cwd=tree, check=True, capture_output=True)
        if name == "lua5.4":  # Debian's own build makes this header
            header = tree / "src" / "lua5.4-deb-multiarch.h"
            header.write_text('#define DEB_HOST_MULTIARCH "x86_64-linux-gnu"\n')
        return tree

    def compile_inputs(self) -> Iterator[tuple[str, Command]]:
        """For each file, its row's name and the words that compile it, up to the output's path."""
        for package, name in COMPILE_INPUTS:
            if self.only in name:
                tree = self.package(package) if package else HERE
                source = tree / name
                lines = source.read_bytes().count(b"\n")
                yield f"{source.name} ({lines})", ["-O0", "-c", f"-I{tree}", source, "-o"]

    def compile_files(self, one_core: bool) -> None:
        table = Table("-c at -O0" + (", held to one core" if one_core else ""), "tcc")
        for name, words in self.compile_inputs():
            commands: list[Command] = [
                [self.kiln, "-w", *words, self.folder / "kiln.o"],
                [find_program("tcc"), "-w", *words, self.folder / "tcc.o"],
            ]
            table.add(name, *self.timer.compare(commands, one_core))
        table.summarise()

    def debug_and_warn(self) -> None:
        table = Table("-g -Wall beside Kiln's plain -O0; 30% more time is a ratio of 0.77", "-O0")
        for name, words in self.compile_inputs():
            commands: list[Command] = [
                [self.kiln, "-g", "-Wall", *words, self.folder / "kiln.o"],
                [self.kiln, *words, self.folder / "plain.o"],
            ]
            table.add(name, *self.timer.compare(commands))
        table.summarise()

    def kinds(self) -> None:
        Kinds(self.kiln, self.folder, self.timer, self.package).compare(self.only)

    def precompiled(self) -> None:
        """A small file that includes many headers, in a folder for each way of compiling it."""
        commands: list[Command] = []
        for compiler, precompiles in [(self.kiln, True), (self.kiln, False), ("gcc", True)]:
            folder = self.folder / f"headers-{len(commands)}"
            folder.mkdir(exist_ok=True)
            for name in ["many_headers.h", "many_headers.c"]:
                (folder / name).write_bytes((HERE / "inputs" / name).read_bytes())
            program = find_program(str(compiler))
            if precompiles:
                subprocess.run([program, folder / "many_headers.h"], check=True)
            commands.append([program, "-c", folder / "many_headers.c", "-o", folder / "out.o"])
        table = Table("With a precompiled header", "peer")
        table.add("beside Kiln without one", *self.timer.compare(commands[:2]))
        table.add("beside gcc with its own", *self.timer.compare(commands[::2]))

    def intrinsics(self) -> None:
        words: Command = ["-O0", "-mavx2", "-c", HERE / "inputs" / "count_byte.c", "-o"]
        commands: list[Command] = [
            [self.kiln, *words, self.folder / "kiln.o"],
            [find_program("gcc"), *words, self.folder / "gcc.o"],
        ]
        table = Table("A file that includes <immintrin.h>", "gcc")
        table.add("count_byte.c", *self.timer.compare(commands))

    def assemble(self) -> None:
        table = Table("Assembling gcc's output", "as")
        for package, name, flags in ASSEMBLE_INPUTS:
            if self.only not in name:
                continue
            tree = self.package(package)
            label = f"{Path(name).stem} {' '.join(flags)}".replace("-masm=", "")
            text = self.folder / f"{label.replace(' ', '')}.s"
            if not text.exists():
                subprocess.run(["gcc", "-S", "-w", *flags, tree / name, "-o", text], check=True)
            commands: list[Command] = [
                [self.kiln.with_name("kiln-as"), text, "-o", self.folder / "kiln.o"],
                [find_program("as"), text, "-o", self.folder / "as.o"],
            ]
            table.add(label, *self.timer.compare(commands))
        table.summarise()

    def link(self) -> None:
        Links(self.kiln.with_name("kiln-ld"), self.folder, self.timer).compare(self.only)

    def tools(self) -> None:
        Tools(self.kiln.parent, self.folder, self.timer).compare(self.only)

    def make(self) -> None:
        Makes(self.kiln.parent, self.folder, self.timer).compare(self.only)

    def builds(self) -> None:
        WholeBuilds(self.kiln.with_name("kiln"), self.folder, self.timer).compare(self.only)

    def optimized(self) -> None:
        Optimized(self.kiln, self.folder, self.timer, self.package).compare(self.only, self.is_full)

    def cross_compile(self) -> None:
        for level in ["-O0", "-O2"]:
            table = Table(f"-c at {level} for AArch64, beside Kiln for x86-64", "x86")
            for name, words in self.compile_inputs():
                commands: list[Command] = [
                    [self.kiln, f"--target={triple}", "-w", *words, self.folder / "kiln.o", level]
                    for triple in [TRIPLE, "x86_64-linux-gnu"]
                ]
                table.add(name, *self.timer.compare(commands))
            table.summarise()

    def cross_code(self) -> None:
        InstructionCounts(self.kiln, self.folder, self.package).compare(self.only)

    def library(self) -> None:
        compare_libraries(self.folder.parent, self.folder, self.timer.seconds, self.only)

    def growth(self) -> None:
        show_growth(self.kiln.with_name("kiln"), self.folder, self.timer, self.only)

    def hello(self) -> None:
        source = HERE.parent / "examples" / "hello.c"
        commands: list[Command] = [
            [self.kiln, source, "-o", self.folder / "hello-kiln"],
            [find_program("tcc"), source, "-o", self.folder / "hello-tcc"],
        ]
        table = Table("Source to executable", "tcc")
        table.add("hello.c", *self.timer.compare(commands))
        table.add("hello.c, one core", *self.timer.compare(commands, one_core=True))

    def run(self) -> None:
        """Each program is compiled whole, but starts in a main that leaves at once."""
        lua, sqlite = self.package("lua5.4") / "src", self.package("sqlite3")
        library = [path for path in sorted(lua.glob("*.c")) if path.stem not in ["lua", "luac"]]
        programs: list[tuple[Path, list[Path]]] = [
            (sqlite / "tool" / "mkkeywordhash.c", []),
            (sqlite / "tool" / "mksourceid.c", []),
            (lua / "lua.c", library),
        ]
        table = Table("From source to the first line of main", "tcc")
        for source, others in programs:
            if self.only not in source.name:
                continue
            start = self.folder / f"start-{source.name}"
            start.write_text(
                f'#define main unused_main\n#include "{source}"\n#undef main\n'
                "int main(void) { _Exit(0); }\n"
            )
            words: Command = ["-w", "-DLUA_USE_POSIX", *others, "-lm"] if others else ["-w"]
            commands: list[Command] = [
                [self.kiln.with_name("kiln-run"), start, *words],
                [find_program("tcc"), *words, "-run", start],
            ]
            lines = sum(path.read_bytes().count(b"\n") for path in [source, *others])
            table.add(f"{source.stem} ({lines})", *self.timer.compare(commands))
        table.summarise()

    def programs(self) -> dict[str, tuple[Command, Command]]:
        """For each program, the words that build it and those that run it."""
        lua, zlib, bzip2, sqlite = map(self.package, ["lua5.4", "zlib", "bzip2", "sqlite3"])
        lua_sources = [path for path in sorted(lua.glob("src/*.c")) if path.name != "luac.c"]
        zlib_sources = [*sorted(zlib.glob("*.c")), zlib / "test" / "minigzip.c"]
        bzip2_names = "blocksort huffman crctable randtable compress decompress bzlib bzip2"
        text = sqlite / "sqlite3.c"
        return {
            "lua": (["-DLUA_USE_POSIX", *lua_sources], [HERE / "inputs" / "work.lua"]),
            "sqlite": (
                [text, sqlite / "shell.c"],
                [":memory:", f".read '{HERE / 'inputs' / 'work.sql'}'"],
            ),
            "zlib": (["-DHAVE_UNISTD_H", f"-I{zlib}", *zlib_sources], ["-c", text]),
            "bzip2": ([bzip2 / f"{name}.c" for name in bzip2_names.split()], ["-c", text]),
        }

    def code(self) -> None:
        table = Table("Speed of the -O0 code", "gcc")
        for name, (sources, arguments) in self.programs().items():
            if self.only not in name:
                continue
            commands: list[Command] = []
            for compiler in [self.kiln, Path(find_program("gcc"))]:
                program = self.folder / f"{name}-{compiler.name}"
                subprocess.run([compiler, "-O0", "-w", *sources, "-lm", "-o", program], check=True)
                commands.append([program, *arguments])
            require_same_output(name, commands)
            table.add(name, *self.timer.compare(commands))
        table.summarise()


def require_same_output(name: str, commands: Sequence[Command]) -> None:
    if len({subprocess.check_output(command) for command in commands}) != 1:
        sys.exit(f"{name}: the two builds give different output")


SECTIONS: dict[str, Callable[[Bench], None]] = {
    "compile": lambda bench: bench.compile_files(one_core=False),
    "one-core": lambda bench: bench.compile_files(one_core=True),
    "debug": Bench.debug_and_warn,
    "kinds": Bench.kinds,
    "precompiled": Bench.precompiled,
    "intrinsics": Bench.intrinsics,
    "assemble": Bench.assemble,
    "link": Bench.link,
    "tools": Bench.tools,
    "make": Bench.make,
    "builds": Bench.builds,
    "growth": Bench.growth,
    "hello": Bench.hello,
    "library": Bench.library,
    "run": Bench.run,
    "code": Bench.code,
    "optimized": Bench.optimized,
    "aarch64-compile": Bench.cross_compile,
    "aarch64-code": Bench.cross_code,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (all)")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="(build)")
    parser.add_argument("--seconds", type=float, default=1.5, help="to spend on each row (1.5)")
    parser.add_argument("--only", default="", help="only rows whose name holds this")
    options = parser.parse_args()
    for section in set(options.sections) - set(SECTIONS):
        parser.error(f"no section is called '{section}'")
    is_full = not options.sections and not options.only
    bench = Bench(options.build.resolve(), options.seconds, options.only, is_full)
    print("Times are medians. A ratio above 1 means that Kiln is faster.")
    for section in options.sections or SECTIONS:
        try:
            SECTIONS[section](bench)
        except subprocess.CalledProcessError as failure:
            sys.exit(f"{section}: {failure.cmd[0]} failed")


if __name__ == "__main__":
    main()
