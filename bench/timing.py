"""Runs commands side by side under measure.c, and prints tables of the results."""
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

FEWEST_ROUNDS = 3
MOST_ROUNDS = 400


def find_program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} is not installed")


@dataclass
class Timing:
    """Medians in milliseconds, and the highest peak of memory."""

    clock: float
    processor: float
    megabytes: float


@dataclass
class Timer:
    program: Path
    seconds: float  # to spend on each comparison

    def run(
        self, commands: Sequence[Command], rounds: int, one_core: bool, is_quiet: bool = False
    ) -> list[Timing]:
        words = [str(word) for command in commands for word in [";", *command]][1:]
        pinning = ["taskset", "-c", str(max(os.sched_getaffinity(0)))] if one_core else []
        output = subprocess.check_output(
            [*pinning, str(self.program), str(rounds), *words],
            stderr=subprocess.DEVNULL if is_quiet else None,
        )
        runs = [[int(field) for field in line.split()] for line in output.splitlines()]
        return [
            Timing(
                statistics.median(run[1] for run in own) / 1e6,
                statistics.median(run[2] for run in own) / 1e6,
                max(run[3] for run in own) * 1024 / 1e6,
            )
            for own in (runs[number::len(commands)] for number in range(len(commands)))
        ]

    def compare(self, commands: Sequence[Command], one_core: bool = False) -> list[Timing]:
        """Times the commands in turn, after one round that warms the file cache."""
        round_time = sum(timing.clock for timing in self.run(commands, 1, one_core))
        rounds = min(max(int(self.seconds * 1000 / round_time), FEWEST_ROUNDS), MOST_ROUNDS)
        return self.run(commands, rounds, one_core)


class Table:
    """Rows that compare Kiln with one peer. A ratio above 1 means that Kiln is faster."""

    LAYOUT = "{:<24}{:>10}{:>10}{:>8}{:>11}{:>9}{:>9}"

    def __init__(self, title: str, peer: str) -> None:
        self.ratios: list[tuple[float, float]] = []
        print(f"\n{title}")
        headings = ["kiln ms", f"{peer} ms", "ratio", "cpu ratio", "kiln MB", f"{peer} MB"]
        print(self.LAYOUT.format("", *headings))

    def add(self, name: str, kiln: Timing, peer: Timing) -> None:
        ratios = (peer.clock / kiln.clock, peer.processor / kiln.processor)
        self.ratios.append(ratios)
        cells = [f"{value:.2f}" for value in [kiln.clock, peer.clock, *ratios]]
        cells += [f"{timing.megabytes:.1f}" for timing in [kiln, peer]]
        print(self.LAYOUT.format(name, *cells), flush=True)

    def summarise(self) -> None:
        if not self.ratios:
            return
        columns = list(zip(*self.ratios))
        means = [f"{statistics.geometric_mean(column):.2f}" for column in columns]
        worst = [f"{min(column):.2f}" for column in columns]
        for name, cells in [("geometric mean", means), ("worst", worst)]:
            print(self.LAYOUT.format(name, "", "", *cells, "", "").rstrip())
