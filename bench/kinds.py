"""Other options than a plain -c, and other kinds of C than hand-written programs, beside tcc."""
import random
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import Command, Table, Timer, find_program

CYTHON = Path("/usr/lib/python3/dist-packages/Cython")
BISON_EXAMPLES = Path("/usr/share/doc/bison/examples/c")

# A package and a file, on each of which the options are timed.
OPTION_INPUTS = [("zlib", "examples/gun.c"), ("lua5.4", "src/lvm.c"), ("sqlite3", "sqlite3.c")]
# Kiln's options, and tcc's. It has no -M, and lists dependencies only while it compiles.
OPTIONS = [("-E", "-E"), ("-M", "-c -MD"), ("-c -MD", "-c -MD"), ("-c -g", "-c -g")]


def random_words(seed: int, count: int) -> list[str]:
    chance = random.Random(seed)
    letters = "abcdefghijklmnopqrstuvwxyz"
    return ["".join(chance.choices(letters, k=chance.randint(5, 12))) for _ in range(count)]


def byte_table() -> str:
    """A megabyte, as `xxd -i` writes it."""
    data = random.Random(1).randbytes(1 << 20)
    rows = (" ".join(f"0x{byte:02x}," for byte in data[start:start + 12])
            for start in range(0, len(data), 12))
    return "const unsigned char data[] = {\n  " + "\n  ".join(rows) + "\n};\n"


def string_table() -> str:
    pairs = zip(random_words(2, 50000), random_words(3, 50000))
    rows = (f'  "{one} {other}\\n",\n' for one, other in pairs)
    return "const char *const messages[] = {\n" + "".join(rows) + "};\n"


def struct_table() -> str:
    rows = (f'  {{{code}, "{name}", {{{code % 7}, -{code % 300}}}, 0x{code * 37 % 4096:x}}},\n'
            for code, name in enumerate(random_words(4, 50000)))
    return ("struct row { int code; const char *name; short range[2]; unsigned flags; };\n"
            "const struct row rows[] = {\n" + "".join(rows) + "};\n")


def macro_lists() -> str:
    """Lists that are expanded several times over, with pasting, strings and counted arguments."""
    text = """
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define FIFTH(a, b, c, d, e, ...) e
#define COUNT(...) FIFTH(__VA_ARGS__, 4, 3, 2, 1, 0)
#define EACH1(f, a) f(a)
#define EACH2(f, a, ...) f(a) EACH1(f, __VA_ARGS__)
#define EACH3(f, a, ...) f(a) EACH2(f, __VA_ARGS__)
#define EACH4(f, a, ...) f(a) EACH3(f, __VA_ARGS__)
#define EACH(f, ...) JOIN(EACH, COUNT(__VA_ARGS__))(f, __VA_ARGS__)
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MEMBER(name) int name;
#define WIDEN(name) most = MAX(most, MAX(record->name, -record->name));
#define TAG(name, ...) JOIN(TAG_, name),
#define LABEL(name, ...) #name,
#define RECORD(name, ...) struct name { EACH(MEMBER, __VA_ARGS__) };
#define WIDEST(name, ...) \\
    int widest_##name(struct name *record, int most) { EACH(WIDEN, __VA_ARGS__) return most; }
"""
    members = ["left", "top", "width", "height"]
    rows = (f" \\\n    X({name}, {', '.join(members[:1 + len(name) % 4])})"
            for name in random_words(5, 1000))
    return (text + "#define LIST(X)" + "".join(rows) + "\nenum tag { LIST(TAG) };\n"
            "const char *labels[] = { LIST(LABEL) };\nLIST(RECORD)\nLIST(WIDEST)\n")


def keyword_scanner() -> str:
    rules = (f"{word} return {code};\n" for code, word in enumerate(random_words(6, 500), 3))
    return "%option noyywrap\n%%\n" + "".join(rules) + "[a-z]+ return 1;\n[0-9]+ return 2;\n"


def scheme_records() -> str:
    return "".join(f"""
(define-record {name} key value)
(define (merge-{name} left right)
  (cond ((null? left) (map (lambda (item) (make-{name} ({name}-key item) 0)) right))
        ((assoc ({name}-key (car left)) right) => (lambda (pair) (list pair '{name})))
        (else (cons (+ ({name}-value (car left)) 1) (merge-{name} (cdr left) right)))))
""" for name in random_words(7, 100))


def flags_of(library: str) -> list[str]:
    return subprocess.check_output(["pkg-config", "--cflags-only-I", library], text=True).split()


class Kinds:
    def __init__(self, kiln: Path, folder: Path, timer: Timer,
                 package: Callable[[str], Path]) -> None:
        self.kiln = kiln
        self.folder = folder / "kinds"
        self.timer = timer
        self.package = package
        self.folder.mkdir(exist_ok=True)

    def written(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def generated(self, name: str, generator: Command, source: Path) -> Path:
        output = self.folder / name
        if not output.exists():
            subprocess.run([*generator, "-o", output, source], check=True)
        return output

    def inputs(self) -> Iterator[tuple[str, Command]]:
        """For each kind of file, its row's name and the words that name it to a compiler."""
        python = flags_of("python3")
        gtk = self.written("gtk.c", "#include <gtk/gtk.h>\nint main(void) { gtk_main(); }\n")
        cpython = self.written("cpython.c", "#include <Python.h>\nint main(void) { Py_Exit(0); }\n")
        yield "macros", [self.written("macros.c", macro_lists())]
        yield "GTK's headers", [*flags_of("gtk+-3.0"), gtk]
        yield "CPython's headers", [*python, cpython]
        yield "table of bytes", [self.written("bytes.c", byte_table())]
        yield "table of strings", [self.written("strings.c", string_table())]
        yield "table of structs", [self.written("structs.c", struct_table())]
        module = CYTHON / "Compiler" / "Symtab.py"
        yield "Cython", [*python, self.generated("cython.c", ["cython3", "-2"], module)]
        scheme = self.written("chicken.scm", scheme_records())
        chicken = self.generated("chicken.c", ["csc", "-t"], scheme)
        yield "Chicken", ["-I/usr/include/chicken", chicken]
        grammar = BISON_EXAMPLES / "glr" / "c++-types.y"
        yield "bison", [self.generated("c++-types.c", ["bison"], grammar)]
        scanner = self.written("flex.l", keyword_scanner())
        yield "flex", [self.generated("flex.c", ["flex"], scanner)]

    def command(self, compiler: Path, options: str, arguments: Command) -> Command:
        output = self.folder / f"{compiler.name}.out"
        return [compiler, "-w", *options.split(), *arguments, "-o", output]

    def compare(self, only: str) -> None:
        def add(table: Table, name: str, own: str, peer: tuple[Path, str], words: Command) -> None:
            if only in name:
                commands = [self.command(self.kiln, own, words), self.command(*peer, words)]
                table.add(name, *self.timer.compare(commands))

        tcc = Path(find_program("tcc"))
        table = Table("-c of other kinds of C", "tcc")
        for name, arguments in self.inputs():
            add(table, name, "-c", (tcc, "-c"), arguments)
        table.summarise()

        sources = [self.package(package) / name for package, name in OPTION_INPUTS]
        table = Table("Other options", "tcc")
        for own, peers in OPTIONS:
            for source in sources:
                add(table, f"{own} {source.name}", own, (tcc, peers), [source])
        table.summarise()

        table = Table("-S, which tcc lacks, beside Kiln's -c", "-c")
        for source in sources:
            add(table, f"-S {source.name}", "-S", (self.kiln, "-c"), [source])
        table.summarise()
