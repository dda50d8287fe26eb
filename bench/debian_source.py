"""Fetches Debian packages with apt, leaving the system's own package lists alone."""
import getpass
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def write_source_lists(folder: Path) -> None:
    """Copies the system's apt sources into `folder`, changed to name source packages."""
    apt = Path("/etc/apt")
    for path in [*apt.glob("sources.list"), *apt.glob("sources.list.d/*")]:
        text = re.sub(r"(?m)^deb-src .*$", "", path.read_text())
        text = re.sub(r"(?m)^deb ", "deb-src ", text)
        text = re.sub(r"(?m)^Types:.*$", "Types: deb-src", text)
        if "debian" in text:
            (folder / path.name).write_text(text)


def apt_get(cache: Path) -> list[str]:
    """Returns an apt-get command with its own lists, which are fetched on first use."""
    sources = cache / "apt" / "sources"
    lists = cache / "apt" / "lists"
    settings = [
        "Dir::Etc::SourceList=/dev/null",
        f"Dir::Etc::SourceParts={sources}",
        f"Dir::State::Lists={lists}",
        "Dir::Cache::pkgcache=",
        "Dir::Cache::srcpkgcache=",
        f"APT::Sandbox::User={getpass.getuser()}",
    ]
    command = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
    if not any(lists.glob("*Sources*")):
        sources.mkdir(parents=True, exist_ok=True)
        (lists / "partial").mkdir(parents=True, exist_ok=True)
        write_source_lists(sources)
        subprocess.run([*command, "update"], check=True)
    return command


def source_package(cache: Path, name: str) -> Path:
    """Returns the folder in `cache` that holds the package, unpacked and patched."""
    tree = cache / name
    if not tree.exists():
        print(f"Fetching {name}", file=sys.stderr)
        command = [*apt_get(cache), "source", "--download-only", name]
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            description = next(Path(scratch).glob("*.dsc"))
            unpack = ["dpkg-source", "-q", "--no-check", "-x", str(description), "tree"]
            subprocess.run(unpack, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            shutil.move(Path(scratch) / "tree", tree)
    return tree


def binary_package(cache: Path, name: str) -> Path:
    """Returns the folder in `cache` that holds the package's files. Nothing is installed."""
    tree = cache / name
    if not tree.exists():
        print(f"Fetching {name}", file=sys.stderr)
        command = ["apt-get", "-qq", f"-oAPT::Sandbox::User={getpass.getuser()}", "download", name]
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            subprocess.run(command, cwd=scratch, check=True)
            archive = next(Path(scratch).glob("*.deb"))
            subprocess.run(["dpkg", "-x", str(archive), "tree"], cwd=scratch, check=True)
            shutil.move(Path(scratch) / "tree", tree)
    return tree


if __name__ == "__main__":
    print(source_package(Path(sys.argv[1]), sys.argv[2]))
