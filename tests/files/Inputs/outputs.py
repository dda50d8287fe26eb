"""Every kind of output, against every kind of trouble. --full needs `unshare -rm` to work."""
import collections
import os
import re
import resource
import stat
import subprocess

from matrix import FULL, KILN, expect, fresh, kiln, main, read, run, succeeds

SOURCES = {
    "a.c": '#include "a.h"\nint main(void) { return ZERO; }\n',
    "a.h": "#define ZERO 0\n",
    "b.s": ".globl _start\n_start: nop\n.data\n.byte 1\n",
    "big.s": ".globl _start\n_start: nop\n.data\n.fill 2000000\n",
    "Makefile": "all:\n\t@: cc -c a.c\n",
}
fresh(SOURCES)
for line in ("as b.s -o b.o", "as big.s -o big.o", "cc -g -c a.c", "ar rc lib.a a.o"):
    succeeds(kiln(*line.split()))
FILES = {path: read(path) for path in os.listdir()}

# An output is made anew, is updated through its links, or is edited from `old`.
Case = collections.namedtuple("Case", "line manner old path", defaults=[b"old\n", "out"])
CASES = [
    Case("cc -c a.c -o out", "new"),
    Case("cc -S a.c -o out", "update"),
    Case("cc -E a.c -o out", "update"),
    Case("cc -fsyntax-only -MD -MF out a.c", "update"),
    Case("cc a.h -o out", "update"),
    Case("cc -c --coverage a.c -o c.o", "update", path="c.gcno"),
    Case("cc -fsyntax-only -fdiagnostics-format=sarif-file a.c", "update", path="a.c.sarif"),
    Case("cc -shared -nostdlib b.o -o out", "new"),
    Case("as b.s -o out", "new"),
    Case("ld b.o -o out", "new"),
    Case("ld big.o -o out", "new"),
    Case("ld b.o -Map out", "update"),
    Case("ld b.o --dependency-file out", "update"),
    Case("ar r out b.o", "edit", FILES["lib.a"]),
    Case("ar x lib.a", "new", path="a.o"),
    Case("ranlib out", "edit", FILES["lib.a"]),
    Case("strip -g out", "edit", FILES["a.o"]),
    Case("strip -g out", "edit", FILES["lib.a"]),
    Case("objcopy -R .data out", "edit", FILES["b.o"]),
    Case("objcopy b.o out", "new"),
    Case("objcopy --dump-section .data=out b.o c.o", "update"),
    Case("explain -c a.c -o out", "update"),
    Case("make --compdb=out", "update"),
    Case("make --profile=out", "update"),
]
BY_PRODUCTS = {"a.out", "c.o"}


def prepare(case, has_old=True):
    files = {path: contents for path, contents in FILES.items() if path != case.path}
    if "big" not in case.line:
        del files["big.o"]
    fresh({**files, case.path: case.old} if has_old else files)
    return case.line.split()


def strays(case):
    return set(os.listdir()) - set(FILES) - BY_PRODUCTS - {case.path}


def expect_refusal(case, result, cause, old):
    expect(result.returncode in (1, 2) and cause in result.stderr, case.line, cause, result)
    expect(read(case.path) == old and not strays(case), case.line, cause, strays(case))


def size_limit():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    for case in CASES:
        for old in [case.old] + [None] * (case.manner != "edit"):
            result = kiln(*prepare(case, old), preexec_fn=limit)
            expect_refusal(case, result, b"File too large", old)


def bad_disk():
    script = """mount -t tmpfs -o size=4m disk ../disk; cp * ../disk; cd ../disk; %s
        "$@"; status=$?; rm -f filler; rm ../case/*; cp -a . ../case; exit $status"""
    troubles = {b"No space left": "cat /dev/zero > filler 2>&-",
                b"Read-only": "mount -o remount,bind,ro ../disk"}
    for case in CASES if FULL else []:
        for cause, trouble in troubles.items():
            words = prepare(case)
            os.makedirs("../disk", exist_ok=True)
            result = run("unshare", "-rm", "sh", "-c", script % trouble, "sh", KILN, *words)
            expect_refusal(case, result, cause, case.old)


def mounted_files():
    for case in CASES if FULL else []:
        words = prepare(case)
        with open("../mounted", "wb") as file:
            file.write(case.old)
        script = f'mount --bind ../mounted {case.path} && exec "$@"'
        succeeds(run("unshare", "-rm", "sh", "-c", script, "sh", KILN, *words))
        is_written = read("../mounted") != case.old or "ranlib" in words
        expect(is_written and not strays(case), case.line, "mounted")


def streams():
    fresh(FILES)
    for line in ("cc -E a.c", "cc -M a.c", "cc -S a.c -o -", "ld b.o -M", "ar t lib.a",
                 "ar p lib.a", "nm a.o", "size a.o", "readelf -a a.o", "objdump -d a.o", "env",
                 "addr2line -e a.o 0", "make -n", "explain -c a.c -o -", "cc --version"):
        for redirection in "> /dev/full", ">&-":
            result = run("sh", "-c", f'exec "$@" {redirection}', "sh", KILN, *line.split())
            expect(result.returncode > 0 and b"write" in result.stderr, line, redirection, result)
        reader, writer = os.pipe()
        os.close(reader)
        expect(kiln(*line.split(), stdout=writer).returncode != 0, line, "closed pipe")
        os.close(writer)
    for case in CASES[:-1]:  # the last prints too
        words = prepare(case)
        succeeds(run("sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", KILN, *words))
        expect(len(read(case.path)) > 0 and not strays(case), case.line, "closed streams")


def links():
    for case in CASES:
        for link in os.symlink, os.link:
            words = prepare(case)
            os.rename(case.path, "other")
            os.chmod("other", 0o604)
            link("other", case.path)
            succeeds(kiln(*words))
            if case.manner == "new":
                expect(read("other") == case.old != read(case.path), case.line, link)
            else:
                expect(os.path.samefile("other", case.path), case.line, link)
                expect(stat.S_IMODE(os.stat("other").st_mode) == 0o604, case.line, link, "mode")
            expect(strays(case) == {"other"}, case.line, link, strays(case))


def special_files():
    for case in (case for case in CASES if case.manner != "edit"):
        words = prepare(case, False)
        os.symlink("missing", case.path)
        succeeds(kiln(*words))
        expect(os.path.islink(case.path) and read("missing"), case.line, "dangling link")

        prepare(case._replace(old=b""))
        os.chmod(case.path, 0o600)
        with open(case.path, "rb") as held:
            succeeds(kiln(*words))
            expect(held.read() and not os.stat(case.path).st_mode & 0o066, case.line, "empty file")

        prepare(case, False)
        os.mkfifo(case.path)
        with subprocess.Popen(["timeout", "20", "wc", "-c", case.path], stdout=-1) as reader:
            succeeds(kiln(*words))
            expect(re.match(b"[1-9]", reader.stdout.read()), case.line, "FIFO")

        prepare(case, False)
        os.mkdir(case.path)
        expect_refusal(case, kiln(*words), b"Is a directory", None)
    succeeds(kiln("ld", "-r", "b.o", "-o", "c.o"))
    expect(not os.access("c.o", os.X_OK), "an object may be run")


def inputs():
    files = {**FILES, "c.c": "int c;", "i.s": '.include "b.s"', "words": "b.o", "v": "{local:*;};"}
    for line in ("cc -c a.c -o a.h", "cc -E a.c -o a.h", "cc -c a.c -MD -MF a.h", "cc a.c -o a.h",
                 "cc a.c c.c -o a.h", "cc -c a.c c.c -MD -MF a.h", "cc -xc-header a.c -o a.h",
                 "cc -c a.c -o a.c", "cc a.c -o a.c", "cc -c b.s -o b.s", "cc -E a.h -o a.h",
                 "cc -c a.h -o a.h", "cc -shared b.o -o b.o", "cc -c c.c a.c -MD -MF a.c",
                 "cc -c i.s -o b.s", "as i.s -o b.s", "as b.s -o ./b.s", "ld @words -o words",
                 "ld b.o -Map b.o", "ld b.o --dependency-file b.o", "ld b.o -o b.o",
                 "ld -shared b.o --version-script v -o v", "ld thin.a -u _start -o b.o",
                 "objcopy a.o --add-section x=b.s b.s", "explain -c a.c -o a.h",
                 "make --compdb Makefile"):
        fresh(files)
        succeeds(kiln("ar", "rcT", "thin.a", "b.o"))
        path = line.split()[-1]
        old = read(path)
        result = kiln(*line.replace("--compdb ", "--compdb=").split())
        expect(result.returncode > 0 and b"same as output" in result.stderr, line, result.stderr)
        expect(read(path) == old, line, "input lost")


def traced(words, *options):
    return run("strace", "-f", "-qq", "-o", "../trace", *options, KILN, *words)


def kills():
    """Sends a signal at each system call, from the one that starts the first output."""
    for case in CASES[:-1] if FULL else [CASES[0], CASES[13]]:
        for old in [case.old] + [None] * (case.manner != "edit"):
            traced(prepare(case, old))
            new = read(case.path)
            counts, has_begun, has_name = collections.Counter(), False, False
            for call, rest in re.findall(r"(?m)^\d+ +(\w+)\((.*)", read("../trace").decode()):
                counts[call] += 1
                has_begun |= "O_TMPFILE" in rest
                for signal in ["KILL", "TERM"] + ["INT"] * FULL if has_begun else []:
                    injection = f"-einject={call}:signal={signal}:when={counts[call]}"
                    traced(prepare(case, old), injection)
                    now = read(case.path)
                    is_whole = now in (old, new) or len(now) == len(new) and "a.h" in case.line
                    expect(is_whole, case.line, signal, call, "half written")
                    may_stray = signal == "KILL" and has_name
                    expect(may_stray or not strays(case), case.line, signal, call)
                has_name = call != "unlink" and (has_name or ".kiln-" in rest)


def plain_file_systems():
    """A file system may refuse a link or an exchange."""
    for case in CASES[0], CASES[1], CASES[13]:
        kiln(*prepare(case))
        new = read(case.path)
        succeeds(traced(prepare(case), "-einject=linkat,renameat2,fallocate:error=EOPNOTSUPP"))
        expect(read(case.path) == new and not strays(case), case.line, "no links")


def together():
    def at_once(lines):
        for job in [subprocess.Popen([KILN, *line.split()]) for line in lines]:
            expect(job.wait() == 0, job.args)
    names = [f"m{i}.o" for i in range(12)]
    for _ in range(40 if FULL else 3):
        fresh({**FILES, **dict.fromkeys(names, FILES["b.o"])})
        at_once(f"ar rc out {name}" for name in names)
        expect(sorted(kiln("ar", "t", "out").stdout.decode().split()) == sorted(names), "members")
        at_once(["ld big.o -o a.out", "ld b.o -o a.out"] * 3)
        result = read("a.out")
        at_once(["ld big.o -o one", "ld b.o -o other"])
        expect(result in (read("one"), read("other")), "two links")
        expect(not [name for name in os.listdir() if name.startswith(".")], "strays")


def shrinking():
    """The tool has mapped big.o when it waits for the pipe."""
    for line in "ar rc out big.o pipe", "objcopy --add-section x=pipe big.o out":
        fresh(FILES)
        os.mkfifo("pipe")
        with subprocess.Popen([KILN, *line.split()], stderr=subprocess.PIPE) as job:
            with open("pipe", "wb") as pipe:
                os.truncate("big.o", 0)
                pipe.write(b"data")
            message = job.stderr.read()
        expect(job.returncode == 1 and b"big.o shrank" in message, line, message)
        expect(not read("out"), line)


main(size_limit, bad_disk, mounted_files, streams, links, special_files, inputs, kills,
     plain_file_systems, together, shrinking)
