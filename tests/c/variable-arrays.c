// RUN: %run
#include <assert.h>

static int last(int rows, int columns, int grid[rows][columns]) {
    assert(sizeof grid[0] == columns * sizeof(int));
    return grid[rows - 1][columns - 1];
}

int main(void) {
    int length = 3;
    int grid[2][length++];
    assert(length == 4 && sizeof grid == 6 * sizeof(int));
    grid[1][2] = 9;
    assert(last(2, 3, grid) == 9);
    assert(sizeof(char[length][2]) == 8);
    assert((int *)((int(*)[length])grid + 1) == &grid[0][0] + 4);
    return 0;
}
