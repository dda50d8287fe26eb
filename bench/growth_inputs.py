"""Inputs that hold many of one thing, for growth.py. Each row of a table gives a name, the count
that a large real input has, and the files and command for any count."""
from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass
class Job:
    files: dict[str, str]
    commands: list[str]  # arguments of `kiln`; the last is timed, and the others prepare for it


Row = tuple[str, int, Callable[[int], Job]]


def each(count: int, pattern: str, separator: str = "\n") -> str:
    """Copies of the pattern, in which ~ is the copy's number, ` the next, and ^ a scattered one."""
    return separator.join(
        pattern.replace("~", str(i)).replace("`", str(i + 1)).replace("^", str(i * 7919 % count))
        for i in range(count)
    )


def expand(template: str, count: int) -> str:
    """Repeats each part of the template that stands between « and ». ¶ is the count."""
    parts = template.replace("¶", str(count)).replace("»", "«").split("«")
    return "".join(each(count, part, "") if i % 2 else part for i, part in enumerate(parts)) + "\n"


def one_file(name: str, template: str, *commands: str) -> Callable[[int], Job]:
    return lambda count: Job({name: expand(template, count)}, list(commands))


def body(text: str) -> str:
    return "int g(int); int v[64];\nint f(int x, int *p) { int y = 0;\n" + text + "\nreturn y; }"


# What reaches the back end, and is therefore tried with each set of options.
CODE = [
    ("functions", 2000, "«int f~(int x) { return x * ~ + 1; }\n»"),
    ("chained calls", 2000,
     "int f¶(int);«static int f~(int);»«static int f~(int x) { return f`(x + ~) + 1; }\n»"
     "int f(int x) { return f0(x); }"),
    ("inlined calls", 2000,
     "«static int h~(int x) { return x & 1 ? x * ~ : 3; }\n»" + body("«y += h~(p[~]);\n»")),
    ("statements", 10000, body("«y = y * 3 + p[~]; p[^] = y;\n»")),
    ("calls", 10000, body("«y += g(y + ~);\n»")),
    ("ifs", 4000, body("«if (p[~] > x) y += g(~);\n»")),
    ("else ifs", 4000, body("«if (p[~] == x) y = g(~); else\n» y = 1;")),
    ("early returns", 4000, body("«if (g(~) < x) return ~;\n»")),
    ("loops", 1000, body("«for (int i = 0; i < x; i++) y += p[i + ~];\n»")),
    ("locals", 2000, body("«int a~ = g(~);\n»«y += a^;\n»")),
    ("locals across branches", 1000, body("«int a~ = 0; if (p[~]) a~ = g(~);\n»«y += a^;\n»")),
    ("locals in a loop", 1000,
     body("«int a~ = ~;\n» while (g(y)) {«if (p[~]) a~ += g(a^);\n»}«y += a~;\n»")),
    ("arrays in blocks", 2000, "void h(int *);" + body("«{ int a[4] = {~}; h(a); y += a[1]; }\n»")),
    ("labels", 2000, body("«l~: y += g(y); if (y == ~) goto l^;\n»")),
    ("computed gotos", 500,
     body("static void *t[] = {«&&l~,»};«l~: y += ~; if (!*p) return y; goto *t[*p++];\n»")),
    ("cases", 2000, body("switch (x) {«case ^: y = g(~); break;\n»}")),
    ("sparse cases in a loop", 2000,
     body("while (*p) switch (*p++) {«case ^ * 99: y += g(~ + x); break;\n»}")),
    ("case labels in a run", 10000, body("switch (x) {«case ~ * 3:\n» y = g(1); }")),
    ("chain of +", 10000, body("y = x« + p[~]\n»;")),
    ("chain of &&", 10000, body("y = x« && p[~]\n»;")),
    ("chain of ||", 10000, body("y = x« || x == ^ * 3 + 1\n»;")),
    ("chain of commas", 10000, body("y = (x«, g(~)\n»);")),
    ("chain of ?:", 2000, body("y = «x == ~ ? p[^] :\n» 0;")),
    ("arguments", 1000, "int h(int, ...);" + body("y = h(0«, p[~]»);")),
    ("parameters", 1000, "int f(int a«, int a~») { return a« + a^»; }"),
    ("struct members", 2000, "struct s {«int m~;\n»};"
     "int f(int x) { struct s s = {«.m^ = x,»}; return 0« + s.m~»; }"),
    ("string literals", 10000, "const char *t[] = {«\"string ~\",\n»};"),
    ("globals", 10000, "«extern int v^; int v~ = ~, *w~ = &v^;\n»"),
    ("local initialiser", 4000, "void h(int *);" + body("int a[] = {«x + ~,\n»}; h(a);")),
    ("asm statements", 2000, body("«__asm__(\"\" : \"+r\"(y) : \"r\"(~));\n»")),
]

DECLARATIONS = [
    ("enumerators", 10000, "enum e {«e~,\n»};"
     "int f(enum e e) { switch (e) {«case e^:\n» return 1; } return 0; }"),
    ("anonymous members", 2000,
     "struct s {«struct { int m~; };\n»}; int f(struct s *s) { return 0« + s->m^»; }"),
    ("types", 10000, "«typedef struct s~ { int a[`]; } t~; t~ *(*p~)(t~ *, char (*)[`]);\n»"),
    ("array types", 10000, "«extern char a~[`]; int f~(char (*)[`]);\n»"),
    ("redeclarations", 10000, "«int f(int) __attribute__((nonnull, cold));\n»"),
    ("string pieces", 10000, "const char t[] =« \"piece ~\"\n»;"),
    ("initialisers", 100000, "int t[] = {«~,\n»};"),
    ("scattered designators", 10000, "int x; struct { int *p, n; } t[] = {«[^] = {&x, ~},\n»};"),
    ("overriding designators", 10000, "int x, *t[] = {«&x,»«[^] = 0,\n»};"),
    ("_Generic choices", 100, "int x = _Generic(0,« char (*)[`]: ~,» default: 0);"),
    ("macros", 10000, "«#define M~(x) (x + ~)\n»int t[] = {«M^(1),\n»};"),
    ("macros in a chain", 2000, "«#define M~ M`\n»int M0;"),
    ("macro parameters", 2000, "#define M(a«, a~») «a^,»\nint t[] = {M(0«, ~»)};"),
    ("macro arguments", 10000,
     "#define N(...) __VA_ARGS__\n#define M(...) N(__VA_ARGS__)\nint t[] = {M(0«, ~»)};"),
    ("pastes in a chain", 200, "#define M(x) x« ## x»\nint M(a);"),
    ("#elif", 10000, "#if 0\n«#elif ~ < 0\n»#endif\nint x;"),
    ("#line", 10000, "«#line ~1 \"f~.c\"\nint v~ = __LINE__;\n»"),
    ("__LINE__", 10000, "«int v~ = __LINE__;\n»"),
    ("pragmas", 2000, "«#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wunused\"\n"
     "static int v~;\n#pragma GCC diagnostic pop\n#pragma weak w~\nint w~;\n»"),
    ("warnings", 2000, "«int f~(void) { int unused; }\n»"),
    ("warnings in one line", 2000, "void f(void) {«int unused~;»}"),
    ("warnings in a deep macro", 2000,
     "«#define M~ M`\n»#define M¶ «int unused~;»\nvoid f(void) { M0 }"),
    ("implicit declarations", 2000, "«int known~;»void f(void) {«unknown~();\n»}"),
]

FUNCTIONS = "«.globl f~\n.type f~, @function\nf~: call f^\nret\n.size f~, . - f~\n»"
SECTIONS = "«.section .text.f~,\"ax\"\n.globl f~\nf~: call f^\n»"
GROUPS = "«.section .text.f~,\"axG\",@progbits,f~,comdat\n.weak f~\nf~: call f^\n»"
NAMED_SECTIONS = "«.section s~,\"a\"\n.globl f~\nf~: .byte 1\n»"

ASSEMBLY = [
    ("symbols", 20000, FUNCTIONS),
    ("sections", 10000, SECTIONS),
    ("COMDAT groups", 10000, GROUPS),
    ("subsections", 800, "«.text ^\nnop\n»"),
    ("branches", 20000, "«l~: jne l^\njmp l`\n.p2align 3\n»l¶:"),
    ("branches that push each other", 2000, "«jmp l~\n.skip 62\nl~ = m` + 1\nm~:\n»m¶: .skip 200"),
    ("numeric labels", 20000, "«1: jmp 1f\njmp 1b\n»1:"),
    ("equates in a chain", 1000, "«.set e~, e` + 1\n».set e¶, 0\n«.long e^\n»"),
    ("differences", 10000, "«l~: jmp l^\n».data\n«.uleb128 l` - l~\n».text\nl¶:"),
    ("macros", 10000, "«.macro m~ a\n.long \\a\n.endm\n»«m^ ~\n»"),
    ("macro parameters", 500, ".macro m a«, a~»\n«.long \\a^\n».endm\nm 0«, ~»"),
    (".rept and .irp", 20000, ".rept ¶\nnop\n.endr\n.irp x«, ~»\n.long \\x\n.endr"),
    ("unwind and line tables", 10000,
     "«.file ` \"f~.c\"\n.cfi_startproc\n.loc ` ~\nnop\n.cfi_def_cfa_offset 16\n.cfi_endproc\n»"),
    ("symbol versions", 5000, "«.globl f~\nf~: ret\n.symver f~, g~@V1\n»"),
]

OBJECT_COMMANDS = [
    "ld -e f0 a.o -o out", "ld -shared a.o -o out", "ld -r a.o a2.o -z muldefs -o out",
    "ld -e f0 --gc-sections -Map map a.o -o out", "ar rcs out.a a.o", "nm a.o", "objdump -dr a.o",
    "objdump -ht a.o", "readelf -aW a.o", "strip --strip-unneeded a.o -o out",
]

SCRIPTS = [
    ("version-script names", 5000, FUNCTIONS, "V1 { global: «f~;\n» local: *; };",
     "-shared --version-script"),
    ("version-script patterns", 1000, FUNCTIONS, "V1 { global: «f~*x;\n» local: *; };",
     "-shared --version-script"),
    ("versions", 1000, FUNCTIONS, "V0 {};«V` { global: f~; } V~;\n»", "-shared --version-script"),
    ("script names", 2000, SECTIONS, "SECTIONS { .text : {«*(.text.f^)\n»} }", "-T"),
    ("script patterns", 1000, SECTIONS, "SECTIONS { .text : {«*(.text.f^.* .text.f^)\n»} }", "-T"),
    ("output sections", 2000, NAMED_SECTIONS, "SECTIONS {«o~ : { *(s^) }\n»}", "-T"),
    ("orphan sections", 2000, NAMED_SECTIONS, "SECTIONS { .text : { *(.text) } }", "-T"),
    ("script assignments", 5000, FUNCTIONS, "v0 = 1;«v` = v~ + f~;\n»", ""),
    ("script chain of +", 10000, FUNCTIONS, "v = 1« + ~»;", ""),
]

MAKEFILES = [
    ("rules", 10000, "all:« t~»\n«t~: ; $(NOTHING)\n»"),
    ("prerequisites, a line each", 10000, "«all: t^\n»all: ; $(if $^,)\n«t~ »:"),
    ("prerequisites in a chain", 5000, "«t~: t`\n»t¶:"),
    ("shared prerequisites", 10000, "all:« t~»\n«t~: h0 h1 h2\n»h0 h1 h2:\n.PHONY:« t~»"),
    ("double-colon rules", 2000, "«all:: t~ ; $(NOTHING)\n»«t~ »:"),
    ("variables", 10000, "«V~ = ~\n»X := «$(V^) »\nall:"),
    ("appends", 10000, "A :=\n«A += word~\nB += word~\n»all:"),
    ("target variables", 5000, "all:« t~»\n«t~: V = ~\nall: W~ = 1\nt~: ; $(if $V,)\n»"),
    ("pattern variables", 500, "all:« a.t~»\n«%.t~: V = ~\na.t~: ; $(if $V,)\n»"),
    ("pattern rules", 500, "all:« d~/a.o»\n«d~/%.o: s~/%.c ; $(NOTHING)\ns~/a.c:\n»"),
    ("static pattern rules", 10000, "all:« t~.o»\n«t~.o »: %.o: %.c ; $(NOTHING)\n«t~.c »:"),
    ("word lists", 20000, "L :=« w^.c»\nX := $(words $(sort $L) $(filter $L,$L) $(L:.c=.o) "
     "$(filter-out $L,$L) $(foreach w,$L,$w) $(join $L,$L) $(addprefix a,$(notdir $L)))\nall:"),
    ("filter patterns", 1000, "X := $(filter« d~/%»,« d^/a.c»)\nall:"),
    ("evals", 5000, "all:\n$(foreach t,«t~ »,$(eval all: $t)$(eval $t:))"),
    ("else ifeq", 5000, "ifeq (a,b)\n«else ifeq (a,~)\n»endif\nall:"),
]


def many_files(
    pattern: str, text: str, main: dict[str, str], *commands: str
) -> Callable[[int], Job]:
    """A file for each number, beside those of `main`."""
    def job(count: int) -> Job:
        names, texts = (each(count, part, "\0").split("\0") for part in [pattern, text])
        files = {name: expand(template, count) for name, template in main.items()}
        return Job(files | dict(zip(names, texts)), list(commands))
    return job


def linked_by_script(assembly: str, script: str, option: str) -> Callable[[int], Job]:
    return lambda count: Job({"a.s": expand(assembly, count), "script": expand(script, count)},
                             ["as a.s -o a.o", f"ld -e f0 a.o {option} script -o out"])


def rows() -> Iterator[Row]:
    for options in ["-O0 -g -Wall", "-O2", "-O2 -g"]:
        for name, count, text in CODE:
            yield f"cc {options}: {name}", count, one_file("a.c", text, f"cc {options} -c a.c")
    for name, count, text in DECLARATIONS:
        yield f"cc: {name}", count, one_file("a.c", text, "cc -g -Wall -c a.c")
    yield "cc: includes", 1000, many_files(
        "h~.h", "#pragma once\nint v~;\n", {"a.c": '«#include "h~.h"\n#include "h^.h"\n»'},
        "cc -g -MD -c a.c")
    for name, count, text in ASSEMBLY:
        yield f"as: {name}", count, one_file("a.s", text, "as a.s -o a.o")
    for name, count, text in ASSEMBLY[:3]:
        for command in OBJECT_COMMANDS:
            tool = " ".join(command.replace(" -e f0", "").split(" a.o")[0].split()[:2])
            yield f"{tool}: {name}", count, one_file(
                "a.s", text, "as a.s -o a.o", "as a.s -o a2.o", command)
    for name, count, assembly, script, option in SCRIPTS:
        yield f"ld: {name}", count, linked_by_script(assembly, script, option)
    for name, commands in [
        ("ld: input files", ["ld -e f0 @objects -o out"]),
        ("ar rcs: members", ["ar rcs out.a @objects"]),
        ("ar rcsT: members", ["ar rcsT out.a @objects"]),
        ("nm: members", ["ar rcs out.a @objects", "nm out.a"]),
        ("strip: members", ["ar rcs out.a @objects", "strip -g out.a -o stripped.a"]),
        ("ld: members", ["ar rcs out.a @objects", "ld -u f0 -e f0 out.a -o out"]),
    ]:
        lists = {"sources": "«f~.s »last.s", "objects": "«f^.o »last.o", "last.s": ".globl f¶\nf¶:"}
        yield name, 1000, many_files(
            "f~.s", ".globl f~\nf~: call f`\n", lists, "cc -c @sources", *commands)
    for name, count, text in MAKEFILES:
        yield f"make: {name}", count, one_file("Makefile", text, "make -s")
    yield "make: includes", 1000, many_files(
        "f~.d", "all: t~\nt~:\n", {"Makefile": "all:\ninclude« f~.d»"}, "make -s")
