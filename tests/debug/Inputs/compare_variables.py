"""For gdb: compares the variables of an optimised program with those of its plain build.

    PLAIN=program OPTIMIZED=program gdb -batch -x compare_variables.py

Both stop at every statement of their line tables. Each number that the optimised one shows, in any
frame, must be one that the plain one had at the same line.
"""
import collections
import os
import re
import subprocess

import gdb

NUMBERS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT, gdb.TYPE_CODE_ENUM, gdb.TYPE_CODE_BOOL)
DEPTH = 2
MOST_STOPS = 20000


def variables(frame):
    """Yields the key and value of each number that has been declared above the frame's line."""
    line, block = frame.find_sal().line, frame.block()
    while block:
        for symbol in block:
            is_local = symbol.is_variable and symbol.addr_class != gdb.SYMBOL_LOC_STATIC
            if symbol.is_argument or (is_local and symbol.line < line):
                if symbol.type.strip_typedefs().code in NUMBERS:
                    yield (frame.name(), line, symbol.name, symbol.line), symbol.value(frame)
        block = None if block.function else block.superblock


def run(program, visit):
    """Calls `visit` with the variables at each stop. Returns whether the program has ended."""
    stops = 0

    class Stop(gdb.Breakpoint):
        def stop(self):
            nonlocal stops
            stops += 1
            frame = gdb.newest_frame()
            for _ in range(DEPTH):
                if frame and frame.function():
                    visit(frame.pc(), list(variables(frame)))
                    frame = frame.older()
            return stops > MOST_STOPS

    gdb.execute("file " + program, to_string=True)
    table = subprocess.check_output(["llvm-dwarfdump", "--debug-line", program], text=True)
    rows = re.findall(r"^(0x[0-9a-f]{16}) .*is_stmt(?!.*end_sequence)", table, re.M)
    addresses = {int(row, 16) for row in rows}
    # No variable is in its place before the prologue.
    symbols = subprocess.check_output(["nm", "--defined-only", program], text=True)
    addresses -= {int(line.split()[0], 16) for line in symbols.splitlines()}
    points = [Stop(f"*{address:#x}", internal=True) for address in addresses]
    gdb.execute("run > /dev/null", to_string=True)
    for point in points:
        point.delete()
    return stops <= MOST_STOPS


def main():
    gdb.execute("set breakpoint always-inserted on")
    gdb.execute("set confirm off")
    seen = collections.defaultdict(set)
    counts = collections.Counter()
    wrong = {}

    def note(_, found):
        for key, value in found:
            seen[key].add(str(value))

    def check(address, found):
        for key, value in found:
            counts["shown" if not value.is_optimized_out else "optimised out"] += 1
            if not value.is_optimized_out and key in seen and str(value) not in seen[key]:
                wrong.setdefault(key, f"{value} at {address:#x}, not {sorted(seen[key])[:5]}")

    if not run(os.environ["PLAIN"], note):
        print("too long")
        return
    run(os.environ["OPTIMIZED"], check)
    for key, text in wrong.items():
        print("wrong:", *key, "is", text)
    print(f"{counts['shown']} shown, {counts['optimised out']} optimised out, {len(wrong)} wrong")


main()
