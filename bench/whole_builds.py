"""Times whole builds of packages, from configure on, beside gcc -O0 -g with GNU's tools."""
import os
import shlex
import subprocess
from pathlib import Path

from debian_source import source_package
from timing import Command, Table, Timer, find_program

# For each package, the commands that build it in an empty folder.
RECIPES = {
    "libyaml": '"$SOURCE/configure" && $MAKE -j$JOBS',
    "xz-utils": '"$SOURCE/configure" --disable-nls --disable-doc && $MAKE -j$JOBS',
    "cjson": 'cmake "$SOURCE" -DCMAKE_MAKE_PROGRAM="$MAKE" && $MAKE -j$JOBS',
}
GNU_TOOLS = "export CC=gcc MAKE=make"


class WholeBuilds:
    def __init__(self, kiln: Path, folder: Path, timer: Timer) -> None:
        self.kiln_tools = f'eval "$({shlex.quote(str(kiln))} env)"'
        self.folder = folder
        self.timer = timer

    def source(self, name: str) -> Path:
        tree = source_package(self.folder, name)
        if "configure" in RECIPES[name] and not (tree / "autom4te.cache").exists():
            subprocess.run(["autoreconf", "-fi"], cwd=tree, check=True, capture_output=True)
        return tree

    def command(self, name: str, tools: str) -> Command:
        output = shlex.quote(str(self.folder / "whole-build"))
        steps = [
            f"unset MAKEFLAGS MAKELEVEL && {tools} && export CFLAGS='-O0 -g'",
            f"SOURCE={shlex.quote(str(self.source(name)))} JOBS={len(os.sched_getaffinity(0))}",
            f"rm -rf {output} && mkdir {output} && cd {output}",
            f"({RECIPES[name]}) 2> errors",
        ]
        return [find_program("sh"), "-c", " && ".join(steps)]

    def compare(self, only: str) -> None:
        table = Table("Whole builds at -O0 -g, with configure", "GNU")
        for name in RECIPES:
            if only in name:
                commands = [self.command(name, tools) for tools in [self.kiln_tools, GNU_TOOLS]]
                table.add(name, *self.timer.compare(commands))
        table.summarise()
