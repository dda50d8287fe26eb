"""expressions.py SEED COUNT prints a program of COUNT functions that assign random expressions, of
every arithmetic type, to variables in registers and in memory, and print what comes out. Under
-fwrapv nothing in it is undefined."""
import random
import sys

INTEGERS = [
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "int",
    "unsigned",
    "long",
    "long",
    "unsigned long",
    "__int128",
    "unsigned __int128",
]
FLOATS = ["float", "double", "double", "long double", "_Float128"]
BIT_BUILTINS = ["popcount", "popcountl", "bswap16", "bswap32", "bswap64"]
NUMBERS = [
    0,
    1,
    2,
    3,
    5,
    7,
    8,
    9,
    10,
    24,
    127,
    128,
    255,
    256,
    641,
    1000,
    65535,
    2**31 - 1,
    2**31,
    2**32 - 1,
    2**32 + 1,
    10**18,
    2**63 - 1,
]
CELLS = 8


class Function:
    def __init__(self):
        # Some functions keep to plain integers and make no call, to be short of scratch registers.
        self.calls = random.random() < 0.6
        self.integer_types = INTEGERS if random.random() < 0.6 else INTEGERS[:-2]
        self.float_types = random.choice([FLOATS, FLOATS[:3]])
        self.integers = {
            f"i{n}": random.choice(self.integer_types) for n in range(random.randint(2, 12))
        }
        self.floats = {
            f"x{n}": random.choice(self.float_types) for n in range(random.randint(1, 9))
        }

    def place(self, variables, types, depth):
        if random.random() < 0.65:
            return random.choice(list(variables))
        index = f"{self.integer(depth - 2)} & {CELLS - 1}" if depth > 0 else random.randrange(CELLS)
        return f"{random.choice(['p->', 'cells.'])}{field(random.choice(types))}[{index}]"

    def integer(self, depth):
        if depth <= 0 or random.random() < 0.1:
            if random.random() < 0.25:
                sign, number = random.choice("-++"), random.choice(NUMBERS)
                return f"({sign}{number}{random.choice(['', '', 'u', 'l'])})"
            return self.place(self.integers, self.integer_types, depth)
        a, b, x = (lambda: self.integer(depth - 1),) * 2 + (lambda: self.floating(depth - 1),)
        choose = random.choice
        order = choose(["==", "!=", "<", "<=", ">", ">="])
        return (
            "("
            + choose(
                [lambda: f"{a()} {choose('++--*&|^')} {b()}"] * 8
                + [
                    lambda: f"{a()} {choose('/%')} {choose(NUMBERS[1:])}",
                    lambda: f"{a()} {choose('/%')} (({b()} & 0xffff) + 1)",
                    lambda: f"{a()} {choose(['<<', '>>'])} {random.randrange(32)}",
                    lambda: f"{a()} {choose(['<<', '>>'])} ({b()} & 31)",
                    lambda: f"({self.integer_types[-1]}){a()} {choose(['<<', '>>'])} "
                    f"({b()} & (8 * sizeof({self.integer_types[-1]}) - 1))",
                    lambda: f"{a()} {order} {b()}",
                    lambda: f"{x()} {order} {x()}",
                    lambda: f"{a()} {choose(['&&', '||'])} {b()}",
                    lambda: f"{a()} ? {b()} : {b()}",
                    lambda: f"{choose('-~!')}{a()}",
                    lambda: f"({choose(self.integer_types)}){a()}",
                    lambda: f"({choose(self.integer_types)})"
                    f"({choose(self.float_types)})({a()} & 127)",
                    lambda: f"(unsigned long)({choose(self.float_types)})"
                    f"((unsigned long){a()} & ~(1ul << 62))",
                    lambda: f"__builtin_{choose(BIT_BUILTINS)}({a()})",
                    lambda: f"__builtin_{choose(['clz', 'ctzl'])}({a()} | 256)",
                    lambda: f"mix({', '.join(self.integer(depth - 3) for _ in range(8))})"
                    if self.calls
                    else a(),
                ]
            )()
            + ")"
        )

    def floating(self, depth):
        if depth <= 0 or random.random() < 0.1:
            if random.random() < 0.2:
                return random.choice(["0.5", "3.25f", "1e3", "(-7.125L)"])
            return self.place(self.floats, self.float_types, depth)
        x, a = lambda: self.floating(depth - 1), lambda: self.integer(depth - 1)
        return (
            "("
            + random.choice(
                [lambda: f"{x()} {random.choice('+-*/')} {x()}"] * 4
                + [
                    lambda: f"-{x()}",
                    lambda: f"{a()} ? {x()} : {x()}",
                    lambda: f"({random.choice(self.float_types)}){x()}",
                    lambda: f"({random.choice(self.float_types)}){a()}",
                    lambda: f"blend({x()}, {x()})" if self.calls else x(),
                ]
            )()
            + ")"
        )

    def statement(self, nesting):
        depth = random.choice([0, 1, 1, 2, 2, 3, 4, 6])
        roll = random.random()
        if roll < 0.1 and nesting < 2:
            return f"if ({self.integer(depth)}) {self.block(nesting)} else {self.block(nesting)}"
        if roll < 0.15 and nesting < 2:
            return f"for (int n = 0; n < 3; n++) {self.block(nesting)}"
        if roll < 0.2 and nesting < 2:
            cases = "".join(
                f"case {n}: {self.statement(2)} {random.choice(['', 'break;'])}\n"
                for n in random.sample(range(-8, random.choice([8, 200])), random.randint(1, 9))
            )
            return f"switch ((int){self.integer(depth)} % 12) {{\n{cases}}}"
        if roll < 0.4:
            target = self.place(self.floats, self.float_types, 1)
            return f"{target} {random.choice(['', '+', '*'])}= {self.floating(depth)};"
        target = self.place(self.integers, self.integer_types, 3)
        operator = random.choice(["", "", "", "+", "-", "^", "|", "*"])
        return f"{target} {operator}= {self.integer(depth)};"

    def block(self, nesting):
        name, kind, value = f"t{nesting}", random.choice(self.integer_types), self.integer(2)
        self.integers[name] = kind
        body = "\n".join(self.statement(nesting + 1) for _ in range(random.randint(1, 4)))
        del self.integers[name]
        return f"{{\n{kind} {name} = {value};\n{body}\n}}"

    def text(self, name):
        variables = list({**self.integers, **self.floats}.items())
        random.shuffle(variables)
        parameters = "".join(f", {kind} {variable}" for variable, kind in variables)
        body = "\n".join(self.statement(0) for _ in range(12))
        total = "".join(f"sum = sum * 31 + {i};\n" for i in self.integers)
        total += "".join(f"p->results[{n}] = {x};\n" for n, x in enumerate(self.floats))
        arguments = "".join(f", {random.randrange(-2**40, 2**40)}" for _ in variables)
        return (
            f"static unsigned __int128 {name}(Cells *p{parameters}) {{\n{body}\n"
            f"unsigned __int128 sum = 0;\n{total}return sum;\n}}\n"
            f"static void run_{name}(void) {{ reset(); "
            f"show(__func__, {name}(&cells{arguments})); }}"
        )


def field(kind):
    return "of_" + kind.replace(" ", "_")


def main(seed, count):
    random.seed(seed)
    kinds = list(dict.fromkeys(INTEGERS + FLOATS))

    def each(form, types):
        return " ".join(form.replace("@", f"cells.{field(kind)}[i]") for kind in types)

    print(
        f"""int printf(const char *, ...);
typedef struct {{ {" ".join(f"{kind} {field(kind)}[{CELLS}];" for kind in kinds)}
    long double results[9]; }} Cells;
static Cells cells;
static long mix(long a, int b, short c, unsigned char d,
    long e, long f, signed char g, unsigned h) {{
    return a + 3 * b + 5 * c + 7 * d + 9 * e + 11 * f + 13 * g + 15 * h;
}}
static double blend(float a, double b) {{ return a / 2 + b; }}
static void reset(void) {{
    for (int i = 0; i < {CELLS}; i++) {{ {each("@ = (i - 3) * 0x123456789abcdefl + 5;", kinds)} }}
}}
static void show_float(long double x) {{ printf(x == x ? " %La" : " nan", x + 0); }}
static void show(const char *name, unsigned __int128 sum) {{
    for (int i = 0; i < {CELLS}; i++) {{ {each("sum = sum * 31 + @;", INTEGERS)} }}
    printf("%s %lx %lx", name, (long)(sum >> 64), (long)sum);
    for (int i = 0; i < {CELLS}; i++) {{ {each("show_float(@);", FLOATS[:1] + FLOATS[2:])}
        show_float(cells.results[i]); }}
    printf("\\n");
}}"""
    )
    for i in range(int(count)):
        print(Function().text(f"f{i}"))
    print("int main(void) {", *(f"run_f{i}();" for i in range(int(count))), "}")


main(*sys.argv[1:])
