// A module is a shared object in a memory file, which the system's dynamic linker loads. That gives
// it thread-local data, constructors and unwinding, and shows it to debuggers.
#include "library/context.h"

#include "base/output.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// The dynamic linker knows a library by its path, so the descriptor stays open while it is loaded.
struct KilnModule {
    void *handle;
    int descriptor;
    char path[sizeof "/proc/2147483647/fd/2147483647"];
};

// To a debugger /proc/self is the debugger, and in a container getpid may not be /proc's number.
static void create_file(Job *job) {
    KilnModule *module = (KilnModule *)job->request;
    char process[sizeof "2147483647"] = "";
    if (readlink("/proc/self", process, sizeof process - 1) < 0)
        fail("loading needs /proc: %s", strerror(errno));
    module->descriptor = file_write_to_memory("kiln", link_module(job));
    snprintf(module->path, sizeof module->path, "/proc/%s/fd/%d", process, module->descriptor);
}

KilnModule *kiln_load(KilnContext *context) {
    KilnModule *module = malloc(sizeof *module);
    if (module)
        *module = (KilnModule){.descriptor = -1};
    else
        report_failure(context, "out of memory");
    bool is_linked = module && job_run(context, create_file, module);
    kiln_discard(context);
    if (is_linked) {
        module->handle = dlopen(module->path, RTLD_NOW | RTLD_LOCAL);
        if (module->handle)
            return module;
        report_failure(context, "cannot load the module: %s", dlerror());
    }
    kiln_unload(module);
    return NULL;
}

// dlsym would go on to the module's libraries.
void *kiln_lookup(KilnModule *module, const char *name) {
    void *address = dlsym(module->handle, name);
    if (!address) {
        dlerror();
        return NULL;
    }
    struct link_map *own = NULL;
    struct dl_find_object holder;
    dlinfo(module->handle, RTLD_DI_LINKMAP, &own);
    return _dl_find_object(address, &holder) == 0 && holder.dlfo_link_map != own ? NULL : address;
}

static int has_path(struct dl_phdr_info *library, size_t size, void *path) {
    (void)size;
    return strcmp(library->dlpi_name, path) == 0;
}

void kiln_unload(KilnModule *module) {
    if (!module)
        return;
    if (module->handle)
        dlclose(module->handle);
    // Another handle, -z nodelete or a dlclose that is under way may keep it loaded.
    if (module->descriptor >= 0 && !dl_iterate_phdr(has_path, module->path))
        close(module->descriptor);
    free(module);
}
