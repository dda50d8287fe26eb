"""Fetches peers that are newer than Debian's from conda-forge, with micromamba."""
import subprocess
from pathlib import Path

from timing import find_program


def conda_program(cache: Path, name: str, version: str) -> Path:
    """Returns the program of the package `name`, which is installed in `cache` on first use."""
    prefix = cache / name
    if not prefix.exists():
        create = ["create", "-qy", "-p", str(prefix), "-c", "conda-forge", f"{name}={version}"]
        subprocess.run([find_program("micromamba"), *create], check=True)
    return prefix / "bin" / name
