// Makes only the system calls that a make with no log needs in order to find nothing to do, on one
// thread and by the shortest paths. Each step of PLAN is a letter, a name and a NUL:
//
//   e  enter the folder     l  list it     r  read a file in it     t  ask for a file's time
//
//   bare_calls TREE PLAN
#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool obey(char letter, const char *name, int *folder) {
    char bytes[64 << 10];
    struct stat status;
    ssize_t count;
    if (letter == 'e') {
        if (*folder != AT_FDCWD)
            close(*folder);
        return (*folder = open(name, O_RDONLY | O_DIRECTORY)) >= 0;
    }
    if (letter == 't')
        return fstatat(*folder, name, &status, 0) == 0;
    if (letter == 'l') {
        while ((count = getdents64(*folder, bytes, sizeof bytes)) > 0)
            continue;
        return count == 0;
    }
    int file = openat(*folder, name, O_RDONLY);
    while ((count = read(file, bytes, sizeof bytes)) == (ssize_t)sizeof bytes)
        continue;
    return count >= 0 && close(file) == 0;
}

int main(int count, char **words) {
    struct stat status;
    if (count != 3 || chdir(words[1]) != 0)
        return 2;
    int file = open(words[2], O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0)
        return 2;
    char *plan = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (plan == MAP_FAILED)
        return 2;
    int folder = AT_FDCWD;
    for (const char *line = plan; line < plan + status.st_size; line += strlen(line) + 1) {
        if (!obey(line[0], line + 1, &folder))
            return 1;
    }
    return 0;
}
