"""Shows how time and memory grow when an input holds ten times as many of one thing."""
import contextlib
import shlex
import shutil
import statistics
import subprocess
from pathlib import Path

from growth_inputs import Job, rows
from timing import Timer, Timing

FACTOR = 10
LAYOUT = "{:<48}{:>8}{:>9}{:>9}{:>7}{:>8}{:>8}{:>7}"


def measure(kiln: Path, folder: Path, timer: Timer, job: Job) -> Timing:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, text in job.files.items():
        (folder / name).write_text(text)
    commands = [[str(kiln), *shlex.split(command)] for command in job.commands]
    with contextlib.chdir(folder):
        for command in commands:
            subprocess.run(command, check=True, capture_output=True)
        return timer.run(commands[-1:], rounds=3, one_core=True, is_quiet=True)[0]


def show_growth(kiln: Path, folder: Path, timer: Timer, only: str) -> None:
    print(f"\nGrowth of processor time and peak memory; {FACTOR} is in proportion")
    print(LAYOUT.format("", "count", "ms", "large", "ratio", "MB", "large", "ratio"))
    times: list[float] = []
    sizes: list[float] = []
    for name, count, make_job in rows():
        if only not in name:
            continue
        usual, large = (
            measure(kiln, folder / "growth", timer, make_job(n)) for n in [count, FACTOR * count]
        )
        times.append(large.processor / usual.processor)
        sizes.append(large.megabytes / usual.megabytes)
        cells = [usual.processor, large.processor, times[-1]]
        cells += [usual.megabytes, large.megabytes, sizes[-1]]
        print(LAYOUT.format(name, count, *(f"{cell:.1f}" for cell in cells)), flush=True)
    for name, pick in [("median", statistics.median), ("worst", max)] if times else []:
        print(LAYOUT.format(name, "", "", "", f"{pick(times):.1f}", "", "", f"{pick(sizes):.1f}"))
