"""Counts the instructions that -O2 code for AArch64 executes under the emulator, beside gcc's."""
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from optimized import Build
from programs import HELD_OUT, TUNING, Program
from timing import Command, find_program

TRIPLE = "aarch64-linux-gnu"
WORKLOAD = "10"  # per cent of a full run
LAYOUT = "{:<16}{:>14}{:>7}{:>20}"


class InstructionCounts:
    def __init__(self, kiln: Path, folder: Path, package: Callable[[str], Path]) -> None:
        self.kiln = kiln
        self.folder = folder / "aarch64"
        self.package = package
        self.plugin = self.folder / "count_instructions.so"
        self.folder.mkdir(exist_ok=True)
        source = Path(__file__).resolve().with_name("count_instructions.c")
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", source, "-o", self.plugin], check=True)

    def build(self, program: Program, name: str, compiler: Command) -> Build:
        """A peer's objects are kept from run to run."""
        tree = self.package(program.package)
        build = Build(program, tree, [*compiler, "-O2"], self.folder / name / program.name)
        for command, output in zip(build.commands(), build.objects.values()):
            if name == "kiln" or not output.exists():
                subprocess.run(command, check=True)
        build.link()
        return build

    def run(self, build: Build) -> tuple[bytes, int]:
        """The checksum, and the count."""
        emulator: Command = ["qemu-aarch64", "-L", f"/usr/{TRIPLE}", "-plugin", self.plugin]
        command = [*emulator, build.executable, WORKLOAD]
        result = subprocess.run(command, check=True, capture_output=True)
        return result.stdout, int(result.stderr)

    def measure(self, program: Program) -> tuple[float, float]:
        cross_gcc = find_program(f"{TRIPLE}-gcc")
        kiln = self.build(program, "kiln", [self.kiln, f"--target={TRIPLE}"])
        gcc = self.build(program, "gcc", [cross_gcc])
        (checksum, count), (expected, gcc_count) = self.run(kiln), self.run(gcc)
        if checksum != expected:  # gcc fuses products with sums, which changes the rounding
            unfused = self.build(program, "gcc-unfused", [cross_gcc, "-ffp-contract=off"])
            if checksum != self.run(unfused)[0]:
                sys.exit(f"{program.name}: the builds give different checksums")
        ratios = count / gcc_count, kiln.text_size() / gcc.text_size()
        cells = [f"{ratio:.2f}" for ratio in ratios]
        print(LAYOUT.format(program.name, *cells, f"{gcc_count / 1e6:.0f}"), flush=True)
        return ratios

    def compare(self, only: str) -> None:
        for half, programs in [("tuned on", TUNING), ("held out", HELD_OUT)]:
            if chosen := [program for program in programs if only in program.name]:
                print(f"\n-O2 for AArch64 beside gcc's, programs {half}; above 1 is more")
                print(LAYOUT.format("", "instructions", "size", "gcc: millions"))
                columns = zip(*[self.measure(program) for program in chosen])
                means = [f"{statistics.geometric_mean(column):.2f}" for column in columns]
                print(LAYOUT.format("geometric mean", *means, "").rstrip())
