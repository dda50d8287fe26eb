// A variable-length array has the lengths that it was declared with.
// RUN: %cc -g %s -o %t && %debug %t | FileCheck %s
// RUN: llvm-dwarfdump --verify %t

static void stop(void) {}

static int sum(int rows, int columns, int table[rows][columns]) {
    typedef short Line[columns];
    Line line;
    for (int i = 0; i < columns; i++)
        line[i] = (short)(table[0][i] + table[1][i]);
    stop();
    return line[0];
}

int main(void) {
    int rows = 2;
    int table[rows][rows + 1];
    for (int i = 0; i < rows * (rows + 1); i++)
        table[i / (rows + 1)][i % (rows + 1)] = i;
    rows = 100;
    return sum(2, 3, table) == rows;
}

// gdb: break stop
// gdb: run
// gdb: up
// gdb: print line
// CHECK: $1 = {3, 5, 7}
// gdb: print *table
// CHECK: $2 = {0, 1, 2}
// gdb: up
// gdb: print table
// CHECK: $3 = {{[{][{]}}0, 1, 2}, {3, 4, 5}}
// gdb: print sizeof table
// CHECK: $4 = 24
