"""Odd characters in the names of files and folders, wherever a name is written or read back."""
import json
import os
import shutil

from matrix import FULL, KILN, expect, fresh, kiln, main, read, run, succeeds

NAMES = ["a b", "a'b", 'a"b', "a\\b", "a$b", "a#b", "a%b", "a:b", "a=b", "a,b", "-a", "@a", "é日",
         "a\udce9", "a*b", "a[b]", "a?b", "a|b", "a(b)c", "a&<b"]
BLENDS = NAMES if FULL else ["-a b'\"\\$#%:=,é日", "@a"]


def prepare(name):
    """Returns the path of a source that includes a header, both in a folder and all so named."""
    quoted = f"<{name}.h>" if '"' in name else f'"{name}.h"'
    fresh({f"{name}/{name}.h": "int puts(const char *);\n#define NAME __FILE__\n",
           f"{name}/{name}.c": f"#include {quoted}\nint main(void) {{ puts(NAME); }}\n"})
    return f"./{name}/{name}.c", f"-I./{name}"


def stages():
    for name in BLENDS:
        source, folder = prepare(name)
        stem, raw = source[:-2], os.fsencode(source)
        for first, second in ("-c", ".o"), ("-E", ".i"), ("-S", ".s"):
            succeeds(kiln("cc", "-g", first, source, folder, "-o", stem + second))
            succeeds(kiln("cc", "-g", stem + second, "-o", stem, "-Xlinker", f"-Map={stem}.map"))
            expect(run(stem).stdout == raw + b"\n", name, first, "__FILE__")
            symbols = kiln("nm", stem).stdout.split()
            address = symbols[symbols.index(b"main") - 2]
            for tool in ["addr2line"], [KILN, "addr2line"]:
                place = run(*tool, "-e", stem, address).stdout
                expect(place.endswith(raw[2:] + b":2\n"), name, first, tool, place)
            expect(os.fsencode(stem + second) in read(stem + ".map"), name, first, "map")
        expect(kiln("run", folder, source).stdout == raw + b"\n", name, "run")
        succeeds(kiln("explain", source, folder, "-o", stem + ".html"))


def archives():
    for name in BLENDS:
        source, folder = prepare(name)
        stem = source[:-2]
        succeeds(kiln("cc", "-c", source, folder, "-o", stem + ".o"))
        for letters, archive in ("rc", stem + ".a"), ("rcT", "thin.a"):
            succeeds(kiln("ar", letters, archive, stem + ".o"))
            with open("words", "wb") as words:
                words.write(b"".join(b"\\%c" % byte for byte in os.fsencode(archive)))
            succeeds(kiln("cc", "@words"), name)
            listed = kiln("ar", "t", archive).stdout
            expect(listed.endswith(os.fsencode(name) + b".o\n"), name, letters, listed)
            # GNU ar takes a backslash for a slash.
            expect("\\" in name or run("ar", "t", archive).stdout == listed, name, letters)


def reports():
    for name in (name for name in BLENDS if "\udce9" not in name):
        source, folder = prepare(name)
        log = kiln("cc", "-fsyntax-only", "-fdiagnostics-format=sarif-stderr", "-Dputs=1", folder,
                   source).stderr
        expect(json.loads(log)["runs"][0]["results"], name, "SARIF")
        with open("Makefile", "w") as makefile:
            makefile.write("all:\n\t@true; cc -fsyntax-only '%s' '%s'\n" % tuple(
                word.replace("$", "$$").replace("'", "'\\''") for word in (folder, source)))
        succeeds(kiln("make", "-n", "--compdb=commands", "--profile=profile"))
        expect(json.loads(read("commands"))[0]["file"] == source, name, read("commands"))
        json.loads(read("profile"))


def environment():
    for name in BLENDS:
        fresh({"a.c": "int main(void) {}\n", "Makefile": "a: a.c\n"})
        os.makedirs(f"{name}/bin")
        shutil.copy(KILN, f"{name}/bin")
        shutil.copytree(os.path.dirname(KILN) + "/../libexec", f"{name}/libexec", symlinks=True)
        result = run("sh", "-c", 'words=$("$0" env) && eval "$words" && make && ./a',
                     f"./{name}/bin/kiln")
        if ":" in name:
            expect(result.returncode and b"colon" in result.stderr, name, result.stderr)
        else:
            succeeds(result, name)
            expect(b"Kiln" in (read("a") or b""), name, "built by another")


def read_back(name, source, target, *options):
    """A build is up to date at first, is not when its header is new, and outlives the header."""
    header = f"{name}/{name}.h"
    rules = "rule cc\n  command = cp a.d b.d\n  depfile = b.d\n  deps = gcc\nbuild stamp: cc\n"
    fresh({source: "", header: "", "Makefile": "%.o:\n\t@true\n-include a.d\n",
           "build.ninja": rules, "stamp": ""})
    line = ["cc", "-c", "./" + source, "-o", "./" + target, "-include", "./" + header, "-MFa.d"]
    succeeds(kiln(*line, *options))
    for path, time in (source, 1), (header, 1):
        os.utime(path, (time, time))
    # Ninja has no way to read these.
    for step in ("old", "new") * (not set(name) & set("'\"*?|&<")):
        succeeds(run("ninja"), name)
        if step == "new":
            os.utime(header, (2**32, 2**32))
        result = run("ninja", "-n")
        expect((b"no work" in result.stdout) == (step == "old"), name, step, result, read("a.d"))
    succeeds(kiln(*line, *options, "-MP"))
    for step, time in ("old", 2**31), ("new", 2**31 + 2), ("gone", 0):
        os.utime(target, (2**31 + 1, 2**31 + 1))
        os.utime(header, (time, time)) if time else os.remove(header)
        for make in ["make"], [KILN, "make"]:
            # A target with a % is never the default goal.
            result = run(*make, "-rq", *["./" + target] * ("%" in name))
            expect(result.returncode == (step != "old"), name, step, make, read("a.d"), result)


def dependencies():
    for name in NAMES:
        read_back(name, "a.c", "a.o", "-MMD")
        read_back(name, name + ".c", name + ".o", "-MMD")
    read_back("a=b", "a=b.c", "a.o", "-MD")


main(stages, archives, reports, environment, dependencies)
