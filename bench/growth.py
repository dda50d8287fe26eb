"""Shows how work and memory grow when an input holds ten times as many of one thing. Work is
counted in instructions, since time also grows as an input outgrows each cache."""
import contextlib
import shlex
import shutil
import statistics
import subprocess
from pathlib import Path

from growth_inputs import Job, rows
from timing import Timer, find_program

FACTOR = 10
LAYOUT = "{:<48}{:>8}{:>9}{:>9}{:>7}{:>8}{:>8}{:>7}"


def count_instructions(command: list[str]) -> int:
    valgrind = [find_program("valgrind"), "--tool=cachegrind", "--cache-sim=no"]
    options = ["--main-stacksize=110000000", "--cachegrind-out-file=counts"]
    subprocess.run([*valgrind, *options, *command], check=True, capture_output=True)
    return int(Path("counts").read_text().split("summary:")[1])


def measure(kiln: Path, folder: Path, timer: Timer, job: Job) -> tuple[float, float]:
    """Millions of instructions, and megabytes at the peak."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, text in job.files.items():
        (folder / name).write_text(text)
    commands = [[str(kiln), *shlex.split(command)] for command in job.commands]
    with contextlib.chdir(folder):
        for command in commands[:-1]:
            subprocess.run(command, check=True, capture_output=True)
        timing = timer.run(commands[-1:], rounds=1, one_core=False, is_quiet=True)[0]
        return count_instructions(commands[-1]) / 1e6, timing.megabytes


def show_growth(kiln: Path, folder: Path, timer: Timer, only: str) -> None:
    print(f"\nGrowth of instructions (millions) and peak memory; {FACTOR} is in proportion")
    print(LAYOUT.format("", "count", "instr.", "large", "ratio", "MB", "large", "ratio"))
    works: list[float] = []
    sizes: list[float] = []
    for name, count, make_job in rows():
        if only not in name:
            continue
        usual, large = (
            measure(kiln, folder / "growth", timer, make_job(n)) for n in [count, FACTOR * count]
        )
        works.append(large[0] / usual[0])
        sizes.append(large[1] / usual[1])
        cells = [usual[0], large[0], works[-1], usual[1], large[1], sizes[-1]]
        print(LAYOUT.format(name, count, *(f"{cell:.1f}" for cell in cells)), flush=True)
    if works:
        middle = [statistics.median(works), statistics.median(sizes)]
        for name, (work, size) in [("median", middle), ("worst", [max(works), max(sizes)])]:
            print(LAYOUT.format(name, "", "", "", f"{work:.1f}", "", "", f"{size:.1f}"))
