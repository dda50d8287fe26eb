// Choosing between glibc and musl. Debian keeps musl in folders of its own beside glibc's, a musl
// system keeps it in the plain ones, and musl-gcc's specs file names the folders of any other copy.
#include "driver/cc/libc.h"

#include "base/buffer.h"
#include "base/fail.h"
#include "base/file.h"
#include "driver/triple.h"

#include <unistd.h>

// Folders under the sysroot, in which %s is the triple. A list ends in NULL.
typedef struct {
    const char *headers[5];
    const char *libraries[6];
} Layout;

static const Layout glibc_layout = {{"/usr/local/include", "/usr/include/%s", "/usr/include"},
                                    {"/usr/lib/%s", "/lib/%s", "/usr/lib", "/lib"}};
// Debian's cross packages have folders of their own; its multiarch packages use the usual ones.
static const Layout cross_layout = {
    {"/usr/local/include/%s", "/usr/%s/include", "/usr/include/%s", "/usr/include"},
    {"/usr/%s/lib", "/usr/lib/%s", "/lib/%s"}};
static const Layout musl_beside_glibc = {{"/usr/include/%s"}, {"/usr/lib/%s"}};
static const Layout musl_system = {{"/usr/local/include", "/usr/include", "/include"},
                                   {"/usr/lib", "/lib"}};

static StringList expand(Arena *arena, const char *const *folders, const char *sysroot,
                         const char *triple) {
    StringList paths = {0};
    for (; *folders; folders++) {
        size_t length = strcspn(*folders, "%");
        Buffer path = {.arena = arena};
        buffer_text(&path, sysroot);
        buffer_append(&path, *folders, length);
        if ((*folders)[length]) {
            buffer_text(&path, triple);
            buffer_text(&path, *folders + length + strlen("%s"));
        }
        PUSH(arena, &paths, buffer_terminate(&path));
    }
    return paths;
}

// Only musl has bits/alltypes.h.
static bool is_musl_system(Arena *arena, const char *sysroot) {
    StringList folders = expand(arena, musl_system.headers, sysroot, "");
    for (uint32_t i = 0; i < folders.count; i++) {
        if (access(arena_format(arena, "%s/bits/alltypes.h", folders.items[i]), F_OK) == 0)
            return true;
    }
    return false;
}

static const char *processor_of(Arena *arena, const Machine *machine) {
    return arena_string(arena, (Str){machine->triple, strcspn(machine->triple, "-")});
}

// Returns the path that follows `option` in a specs file.
static const char *path_after(Arena *arena, const char *specs, Str text, const char *option) {
    const char *path = strstr(text.text, option);
    if (!path || strcmp(path_base_name(specs), "musl-gcc.specs") != 0)
        fail("%s: of specs files, only musl-gcc.specs is supported", specs);
    path += strlen(option);
    return arena_string(arena, (Str){path, strcspn(path, " \t\r\n")});
}

static void read_musl_specs(Arena *arena, const char *specs, Libc *libc) {
    File file = file_read_or_fail(arena->heap, specs);
    PUSH(arena, &libc->header_folders, path_after(arena, specs, file.contents, "-isystem "));
    PUSH(arena, &libc->library_folders, path_after(arena, specs, file.contents, "\n-L"));
    libc->dynamic_linker = path_after(arena, specs, file.contents, "-dynamic-linker ");
}

static bool asks_for_musl(Arena *arena, const LibcRequest *request) {
    const char *target = request->target;
    if (!target) {
        return request->specs || triple_of_program().is_musl ||
               (*request->sysroot && is_musl_system(arena, request->sysroot));
    }
    if (triple_read(str_from(target)).is_musl)
        return true;
    if (request->specs)
        fail("'-specs' cannot be used with the target '%s'", target);
    return false;
}

Libc libc_find(Arena *arena, const Machine *machine, const LibcRequest *request) {
    Libc libc = {.is_musl = asks_for_musl(arena, request),
                 .triple = machine->triple,
                 .dynamic_linker = machine->dynamic_linker};
    const Layout *layout =
        machine == host_machine || *request->sysroot ? &glibc_layout : &cross_layout;
    if (libc.is_musl) {
        const char *processor = processor_of(arena, machine);
        libc.triple = arena_format(arena, "%s-linux-musl", processor);
        libc.dynamic_linker = arena_format(arena, "/lib/ld-musl-%s.so.1", processor);
        layout = is_musl_system(arena, request->sysroot) ? &musl_system : &musl_beside_glibc;
    }
    if (request->specs) {
        read_musl_specs(arena, request->specs, &libc);
    } else {
        libc.header_folders = expand(arena, layout->headers, request->header_root, libc.triple);
        libc.library_folders = expand(arena, layout->libraries, request->sysroot, libc.triple);
    }
    return libc;
}
