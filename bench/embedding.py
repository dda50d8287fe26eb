"""Times libkiln beside libtcc, from a string to a call and on to the unloading."""
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
LAYOUT = "{:<28}{:>10}{:>11}{:>8}{:>18}{:>8}"

FUNCTION = """\
int NAME(int n) {
    int steps = 0, seen[8] = {0};
    for (long value = n + SEED; value > 1; steps++) {
        seen[value & 7] += steps;
        if (value % 2 == 0) value /= 2;
        else value = 3 * value + 1;
    }
    while (n-- > 0) steps += seen[n & 7] ^ (steps << 1);
    return steps + NEXT;
}
"""


def functions(count: int) -> str:
    """Ten lines for each function, which calls the one before it."""
    names = [f"step{number}" for number in range(count - 1)] + ["entry"]
    return "".join(
        FUNCTION.replace("NAME", name)
        .replace("SEED", str(number + 4))
        .replace("NEXT", f"{names[number - 1]}(0)" if number else "1")
        for number, name in enumerate(names)
    )


def compare_libraries(build: Path, folder: Path, seconds: float, only: str) -> None:
    program = folder / "embedding"
    subprocess.run(
        ["gcc", "-O2", f"-I{build}/include", HERE / "embedding.c", f"-L{build}/lib",
         f"-Wl,-rpath,{build}/lib", "-lkiln", "-ltcc", "-o", program],
        check=True,
    )
    headers = "".join(f"#include <{name}.h>\n" for name in ["stdio", "stdlib", "string"])
    sources = {
        "10 lines": functions(1),
        "1,000 lines": functions(100),
        "1,000 lines and 3 headers": headers + functions(100),
    }
    print("\nCompile, load, call and unload")
    print(LAYOUT.format("", "kiln us", "libtcc us", "ratio", "new context, us", "ratio"))
    for name, text in sources.items():
        if only in name:
            output = subprocess.check_output([str(program), str(seconds), text])
            kept, new, tcc = map(float, output.split())
            print(LAYOUT.format(name, kept, tcc, f"{tcc / kept:.2f}", new, f"{tcc / new:.2f}"))
