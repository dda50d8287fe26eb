"""Measures -O2 beside gcc's and clang's: the code's speed and size, and the time to compile it."""
import re
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from programs import HELD_OUT, TUNING, Program
from timing import Command, Timer, find_program

DRIVERS = Path(__file__).resolve().parent / "drivers"
PEERS = ["gcc", "clang-19"]
KILN_COMPILE_ROUNDS = 5  # a peer takes so long that one round is steady


class Build:
    """One program as one compiler makes it, with a process for each file, one after another."""

    def __init__(self, program: Program, tree: Path, compiler: Command, folder: Path) -> None:
        self.folder = folder
        self.executable = folder / program.name
        self.driver = DRIVERS / f"{program.name}.c"
        self.compiler: Command = [
            *compiler,
            "-w",
            *(f"-I{path}" for path in [folder, *map(tree.joinpath, program.includes.split())]),
            *(f"-D{definition}" for definition in program.defines.split()),
        ]
        self.objects = {
            source: folder / f"{source.relative_to(tree).with_suffix('.o')}".replace("/", "-")
            for pattern in program.sources.split()
            for source in sorted(tree.glob(pattern))
            if not any(map(source.match, program.left_out.split()))
        }
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in program.headers.items():
            (folder / name).write_text(f"{text}\n")

    def commands(self) -> list[Command]:
        return [[*self.compiler, "-c", source, "-o", path] for source, path in self.objects.items()]

    def compile_time(self, timer: Timer, rounds: int, one_core: bool = False) -> float:
        return sum(timing.clock for timing in timer.run(self.commands(), rounds, one_core))

    def link(self) -> None:
        inputs = [self.driver, DRIVERS / "workload.c", *self.objects.values()]
        subprocess.run([*self.compiler, *inputs, "-lm", "-o", self.executable], check=True)

    def text_size(self) -> int:
        """Of the program's own code, without the driver's."""
        listing = subprocess.check_output(["size", "-A", *self.objects.values()], text=True)
        return sum(map(int, re.findall(r"(?m)^\.text\S*\s+(\d+)", listing)))


class Report:
    """Rows of ratios to gcc, for Kiln and then for clang."""

    LAYOUT = "{:<16}{:>8}{:>9}{:>10}{:>7}{:>14}{:>9}{:>7}{:>16}{:>11}"
    HEADINGS = ["speed", "compile", "one core", "size", "clang: speed", "compile", "size"]

    def __init__(self, title: str) -> None:
        self.rows: list[Sequence[float]] = []
        print(f"\n{title}")
        print(self.LAYOUT.format("", *self.HEADINGS, "gcc: run ms", "compile ms"))

    def show(self, name: str, ratios: Sequence[float], times: Sequence[str] = ("", "")) -> None:
        cells = [f"{ratio:.2f}" for ratio in ratios]
        print(self.LAYOUT.format(name, *cells, *times).rstrip(), flush=True)

    def add(self, name: str, ratios: Sequence[float], gcc_times: Sequence[float]) -> None:
        self.rows.append(ratios)
        self.show(name, ratios, [f"{time:.0f}" for time in gcc_times])

    def summarise(self) -> None:
        columns = list(zip(self.HEADINGS, zip(*self.rows)))
        self.show("geometric mean", [statistics.geometric_mean(cells) for _, cells in columns])
        self.show("worst", [(max if name == "size" else min)(cells) for name, cells in columns])


class Optimized:
    def __init__(
        self, kiln: Path, folder: Path, timer: Timer, package: Callable[[str], Path]
    ) -> None:
        self.kiln = kiln
        self.folder = folder / "optimized"
        self.timer = timer
        self.package = package

    def build(self, program: Program, compiler: Path) -> Build:
        folder = self.folder / compiler.name / program.name
        return Build(program, self.package(program.package), [compiler, "-O2"], folder)

    def peer(self, program: Program, name: str, afresh: bool) -> tuple[Build, float]:
        """A peer's build and the time that it took, which are kept from run to run."""
        build = self.build(program, Path(find_program(name)))
        record = build.folder / "milliseconds"
        if afresh or not record.exists():
            record.unlink(missing_ok=True)
            record.write_text(str(build.compile_time(self.timer, 1)))
        build.link()
        return build, float(record.read_text())

    def measure(self, report: Report, program: Program, afresh: bool) -> None:
        (gcc, gcc_time), (clang, clang_time) = (self.peer(program, name, afresh) for name in PEERS)
        kiln = self.build(program, self.kiln)
        kiln_time = kiln.compile_time(self.timer, KILN_COMPILE_ROUNDS)
        one_core_time = kiln.compile_time(self.timer, KILN_COMPILE_ROUNDS, one_core=True)
        kiln.link()
        commands = [[build.executable] for build in [kiln, gcc, clang]]
        if len({subprocess.check_output(command) for command in commands}) != 1:
            sys.exit(f"{program.name}: the builds give different checksums")
        kiln_run, gcc_run, clang_run = (timing.clock for timing in self.timer.compare(commands))
        size = gcc.text_size()
        ratios = [gcc_run / kiln_run, gcc_time / kiln_time, gcc_time / one_core_time]
        ratios += [kiln.text_size() / size]
        ratios += [gcc_run / clang_run, gcc_time / clang_time, clang.text_size() / size]
        report.add(program.name, ratios, [gcc_run, gcc_time])

    def compare(self, only: str, afresh: bool) -> None:
        for half, programs in [("tuned on", TUNING), ("held out", HELD_OUT)]:
            if chosen := [program for program in programs if only in program.name]:
                report = Report(f"-O2 beside gcc's, programs {half}; a size above 1 is larger")
                for program in chosen:
                    self.measure(report, program, afresh)
                report.summarise()
