"""What the matrices share. Each is run as SCRIPT KILN FOLDER [--full] [CHECK...]."""
import os
import shutil
import subprocess
import sys

KILN, ROOT = map(os.path.abspath, sys.argv[1:3])
FULL = "--full" in sys.argv
faults = []


def fresh(files):
    """Moves to a folder that holds only these files."""
    os.makedirs(ROOT, exist_ok=True)
    os.chdir(ROOT)
    shutil.rmtree("case", ignore_errors=True)
    os.mkdir("case")
    os.chdir("case")
    for path, contents in files.items():
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "wb") as file:
            file.write(contents if isinstance(contents, bytes) else os.fsencode(contents))


def read(path):
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def run(*words, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(words, stdin=subprocess.DEVNULL, timeout=60, **options)


def kiln(*words, **options):
    return run(KILN, *words, **options)


def expect(holds, *case):
    if not holds:
        faults.append(case)
        print("FAULT:", *(ascii(part)[:300] for part in case))
    return holds


def succeeds(result, *case):
    return expect(result.returncode == 0, *case, result.args[1:], result.stderr)


def main(*checks):
    chosen = [word for word in sys.argv[3:] if word != "--full"]
    by_name = {check.__name__: check for check in checks}
    for name in chosen or by_name:
        by_name[name]()
    sys.exit(bool(faults))
