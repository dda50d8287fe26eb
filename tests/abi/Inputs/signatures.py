"""signatures.py SEED COUNT FOLDER [PROCESSOR] writes caller.c and callee.c: COUNT functions with
random parameter and result types. Each side checks every scalar that the other hands it."""
import pathlib
import random
import sys

INTEGERS = {
    "_Bool": 1,
    "signed char": 8,
    "unsigned char": 8,
    "short": 16,
    "unsigned short": 16,
    "int": 32,
    "unsigned": 32,
    "long": 64,
    "unsigned long": 64,
    "__int128": 128,
}
FLOATS = ["float", "double", "long double", "_Float128", "_Float16"]
VECTORS = {
    "Chars4": ("char", 4),
    "Shorts4": ("short", 4),
    "Floats2": ("float", 2),
    "Floats4": ("float", 4),
    "Longs2": ("long", 2),
}
PROMOTED = {"float"} | {name for name, bits in INTEGERS.items() if bits < 32}

like = []  # while an aggregate of like members is made, their type
declarations = [
    f"typedef {lane} {name} __attribute__((vector_size({count} * sizeof({lane}))));"
    for name, (lane, count) in VECTORS.items()
]


def number(kind, bits=None):
    if kind in INTEGERS:
        value = random.getrandbits((bits or INTEGERS[kind]) - 1 if bits else INTEGERS[kind])
        return f"({kind})((unsigned __int128){value >> 64}u << 64 | {value % 2**64}u)"
    return f"({kind}){random.randrange(-400, 400)} / 4"


# A type is its name and a function from an expression of that type to its (scalar, value) pairs.
def scalar():
    if like:
        return like[-1]
    roll = random.random()
    if roll < 0.07:
        part = random.choice(FLOATS[:4])
        return f"_Complex {part}", lambda at: [
            (f"__real__ {at}", number(part)),
            (f"__imag__ {at}", number(part)),
        ]
    if roll < 0.13:
        name, (lane, count) = random.choice(list(VECTORS.items()))
        return name, lambda at: [(f"{at}[{i}]", random.randrange(100)) for i in range(count)]
    kind = random.choice(list(INTEGERS) + FLOATS + ["float", "double"] * 3)
    return kind, lambda at: [(at, number(kind))]


def member(name, depth):
    roll = random.random()
    if roll < (0.02 if like else 0.12):
        kind = random.choice(["unsigned char", "short", "int", "unsigned", "long"])
        bits = random.randint(2, INTEGERS[kind])
        if roll < 0.03:
            return f"{kind} : {random.choice([0, bits])};", lambda at: []
        return f"{kind} {name} : {bits};", lambda at: [(f"{at}.{name}", number(kind, bits))]
    kind, scalars = aggregate(depth + 1) if roll < 0.3 and depth < 2 else scalar()
    if random.random() < 0.15:
        count = random.randint(1, 3)
        return f"{kind} {name}[{count}];", lambda at: [
            pair for i in range(count) for pair in scalars(f"{at}.{name}[{i}]")
        ]
    return f"{kind} {name};", lambda at: scalars(f"{at}.{name}")


def aggregate(depth=0):
    members = [member(f"m{i}", depth) for i in range(random.choice([0] + [1, 2, 2, 3] * 5 + [6]))]
    keyword = random.choice(["struct"] * 3 + ["union"])
    attribute = random.choice([""] * 16 + ["packed", "packed", "aligned(16)", "aligned(64)"])
    name = f"T{len(declarations)}"
    body = " ".join(text for text, _ in members)
    declarations.append(f"typedef {keyword} __attribute__(({attribute})) {{ {body} }} {name};")
    if keyword == "union" and members:
        members = [random.choice(members)]
    return name, lambda at: [pair for _, scalars in members for pair in scalars(at)]


def homogeneous():
    """An aggregate of one scalar type, but for the odd bit-field."""
    chosen = scalar()
    like.append(scalar() if chosen[0] in INTEGERS else chosen)
    made = aggregate()
    like.pop()
    return made


def any_type():
    if processor == "aarch64" and random.random() < 0.25:
        return homogeneous()
    return aggregate() if random.random() < 0.45 else scalar()


def fill(pairs):
    return "".join(f"    {place} = {value};\n" for place, value in pairs)


def check(pairs):
    return "".join(f"    CHECK({place} == {value});\n" for place, value in pairs)


def function(name):
    """Returns the text of a function, and of another that calls it."""
    result, result_scalars = any_type()
    types = [any_type() for _ in range(random.choice([1, 2, 4, 8, 12, 20]))]
    named = random.randint(1, len(types)) if random.random() < 0.35 else None
    if named:
        types = [
            ("long", lambda at: [(at, number("long"))])
            if i >= named - 1 and kind in PROMOTED
            else (kind, scalars)
            for i, (kind, scalars) in enumerate(types)
        ]
    variables = [f"{kind} a{i}" for i, (kind, _) in enumerate(types)]
    head = f"{result} {name}({', '.join(variables[:named] + ['...'] * bool(named))})"
    declarations.append(head + ";")
    passed = [pair for i, (_, scalars) in enumerate(types) for pair in scalars(f"a{i}")]
    returned = result_scalars("result")

    callee = head + " {\n"
    if named:
        callee += f"    va_list list;\n    va_start(list, a{named - 1});\n"
        callee += "".join(
            f"    {variables[i]} = va_arg(list, {types[i][0]});\n" for i in range(named, len(types))
        )
    callee += f"{check(passed)}    {result} result;\n{fill(returned)}    return result;\n}}\n"
    arguments = ", ".join(f"a{i}" for i in range(len(types)))
    caller = f"static void call_{name}(void) {{\n" + "".join(f"    {v};\n" for v in variables)
    caller += f"{fill(passed)}    {result} result = {name}({arguments});\n{check(returned)}}}\n"
    return callee, caller


def main(seed, count, folder):
    random.seed(seed)
    callees, callers = zip(*(function(f"f{i}") for i in range(int(count))))
    top = (
        "#include <stdarg.h>\n#include <stdio.h>\nextern int failures;\n"
        '#define CHECK(c) if (!(c)) failures += !!printf("%s: %s\\n", __func__, #c)\n'
        + "\n".join(declarations)
        + "\n"
    )
    calls = "".join(f"    call_f{i}();\n" for i in range(int(count)))
    folder = pathlib.Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "callee.c").write_text(top + "".join(callees))
    (folder / "caller.c").write_text(
        f"{top}{''.join(callers)}int failures;\n"
        f"int main(void) {{\n{calls}    return failures != 0;\n}}\n"
    )


processor = (sys.argv[4:] or ["x86_64"])[0]
main(*sys.argv[1:4])
