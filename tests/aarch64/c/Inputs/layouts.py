"""Prints a C file whose data shows how random structs and unions are laid out.

layouts.py SEED COUNT
"""

import random
import sys

INTEGERS = {"_Bool": 1, "char": 8, "short": 16, "int": 32, "unsigned": 32, "long": 64,
            "__int128": 128, "Loose": 32}
OTHERS = ["float", "double", "long double", "_Float16", "__fp16", "_Complex float", "void *",
          "_Complex long double", "Vector8", "Vector16", "Vector32", "__builtin_va_list",
          "_Atomic struct Pair"]
PREAMBLE = """
typedef int Loose __attribute__((aligned(2)));
typedef char Vector8 __attribute__((vector_size(8)));
typedef char Vector16 __attribute__((vector_size(16)));
typedef char Vector32 __attribute__((vector_size(32)));
struct Pair { long a, b; };
"""


def attribute(chance):
    if random.random() > chance:
        return ""
    return random.choice([" __attribute__((packed))", " __attribute__((aligned))",
                          f" __attribute__((aligned({2 ** random.randrange(6)})))"])


def member(name, earlier):
    """Returns a declaration, and how it is to be shown: by its bits, its offset or not at all."""
    if random.random() < 0.4:
        kind = random.choice(list(INTEGERS) + OTHERS + earlier[-3:])
        length = random.choice(["", "", "[3]", "[0]"]) if "Atomic" not in kind else ""
        return f"{kind} {name}{length}{attribute(0.15)};", "offset"
    kind = random.choice(list(INTEGERS))
    width = random.randint(1, INTEGERS[kind])
    if random.random() < 0.4:
        return f"{kind} : {random.choice([0, width])}{attribute(0.1)};", None
    return f"{kind} {name} : {width}{attribute(0.1)};", "bits"


def main():
    random.seed(int(sys.argv[1]))
    print(PREAMBLE)
    records = []
    for number in range(int(sys.argv[2])):
        record = f"{random.choice(['struct'] * 4 + ['union'])} R{number}"
        members = {f"m{i}": member(f"m{i}", records) for i in range(random.randint(1, 5))}
        print(f"#pragma pack({random.choice([''] * 8 + ['1', '2', '4', '8'])})")
        print(record, "{", *(text for text, _ in members.values()), "}" + attribute(0.25) + ";")
        facts = [f"sizeof({record})", f"__alignof__({record})"]
        for name, (_, shown) in members.items():
            if shown == "bits":
                print(f"{record} r{number}{name} = {{.{name} = -1}};")
            elif shown:
                facts.append(f"__builtin_offsetof({record}, {name})")
        print(f"long facts{number}[] = {{{', '.join(facts)}}};")
        if random.random() < 0.3:
            records.append(record)


main()
