"""Every kind of text input, saved in every way, against the same input saved cleanly."""
from matrix import expect, fresh, kiln, main, read, succeeds

C = '// caf@\n#define TWO \\\n 2\n#if TWO\nint line = __LINE__; /* caf@\n*/\n#endif\n'
ASSEMBLY = """# caf@
.macro twice what
.byte \\what, \\what /* caf@ */
.endm
.globl _start, other
_start: nop
other: twice 7
.irp n,1,2
.long \\n
.endr
.ifc a,a
.ascii "text"
.endif
.section last
.byte 3
"""
SCRIPT = "/* caf@ */\nENTRY(_start)\nSECTIONS {\n. = 0x20000;\n.text : { *(.text) }\n}\n"
MAKEFILE = """# caf@
words = a \\
  b
define lines
c
endef
ifeq ($(lines),c)
out: a.s
\t@echo [$(words)] \\
\t  $(lines) $^ > out
endif
"""
FILES = {"a.s": ASSEMBLY, "a.c": '#include "in"\n', "i.s": '.include "in"\n',
         "t.ld": "INCLUDE in\n", "Makefile": "-include in\n"}
fresh(FILES)
succeeds(kiln("as", "a.s", "-o", "a.o"))
FILES["a.o"] = read("a.o")

CASES = [
    (C, "cc -g3 -c -xc in -o out"),
    (C, "cc -E -xc in -o out"),
    (C, "cc -g -S a.c -o out"),
    ('# 1 "a.c"\nint x;\n#pragma pack(1)\n', "cc -g -c -xcpp-output in -o out"),
    *((ASSEMBLY.replace("# caf", "/* */ // caf") if "cpp" in line else ASSEMBLY, line + target)
      for line in ("as -g in -o out", "as i.s -o out", "cc -c -xassembler in -o out",
                   "cc -c -xassembler-with-cpp in -o out")
      for target in ("", " --target=aarch64-linux-gnu")),
    (SCRIPT, "ld -T in a.o -o out"),
    (SCRIPT, "ld -T t.ld a.o -o out"),
    ("/* caf@ */\nINPUT(\na.o\n)\n", "ld in -o out"),
    ("# caf@\nV {\nglobal: other;\nlocal: *;\n};\n", "ld -shared --version-script in a.o -o out"),
    ("# caf@\n{\nother;\n};\n", "ld -shared --dynamic-list in a.o -o out"),
    ("other\n# caf@\n_start\n", "objcopy --localize-symbols in a.o out"),
    ("# caf@\nother new\n", "objcopy --redefine-syms in a.o out"),
    ("a.o\n-o\nout\n", "ld @in"),
    ("-c\n'a.s'\n-o out\n", "cc @in"),
    ("-c a.s -o out -I'a\nb' -Ia\\\nb\n", "cc @in"),
    ("rc\nout\na.o\n", "ar @in"),
    (MAKEFILE, "make -f in"),
    (MAKEFILE, "make"),
]
FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "no last newline": lambda text: text[:-1].encode(),
    "Latin-1": lambda text: text.replace("@\n", "\xe9\n").replace("@ ", "\xe9 ").encode("latin-1"),
    "Ctrl-Z": lambda text: text.encode() + b"\x1a",
    "all": lambda text: text[:-1].replace("\n", "\r\n").encode("utf-8-sig") + b"\x1a",
}


def outcome(line, saved):
    fresh({**FILES, "in": saved})
    result = kiln(*line.split())
    return result.returncode, result.stderr, read("out")


def forms():
    for text, line in CASES:
        clean = outcome(line, text)
        expect(clean[:2] == (0, b"") and clean[2], line, clean)
        for name, save in FORMS.items():
            result = outcome(line, save(text))
            expect(result == clean, line, name, result[:2])


def wide_encodings():
    for text, line in CASES:
        for encoding in "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE":
            for mark in "", "\ufeff":
                status, message, product = outcome(line, (mark + text).encode(encoding))
                is_named = encoding[:6].encode() in message and b"in:" in message
                expect(status > 0 and is_named and not product, line, encoding, mark, message)


main(forms, wide_encodings)
