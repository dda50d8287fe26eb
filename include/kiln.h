/* libkiln: compile C inside a running program, and call it or write it out. docs/library.md is
 * the guide.
 *
 * No function exits, prints or starts a thread. One that fails returns false or NULL, after it has
 * told the context's handler why. A context serves one thread at a time; separate contexts, and
 * all modules, are independent. Strings are copied. */
#ifndef KILN_H
#define KILN_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct KilnContext KilnContext;
typedef struct KilnModule KilnModule;

typedef enum { KILN_NOTE, KILN_WARNING, KILN_ERROR } KilnSeverity;

/* Lasts until the handler returns. A note follows the message that it explains. */
typedef struct {
    KilnSeverity severity;
    const char *path;    /* NULL if the message has no place, as the linker's have not */
    unsigned line;       /* from 1, or 0 */
    unsigned column;     /* in bytes from 1, or 0 */
    const char *message; /* as in "unused variable 'x'" */
    const char *option;  /* as in "-Wunused-variable", or NULL */
    const char *text;    /* all of it as `kiln cc` prints it, with the source line */
} KilnDiagnostic;

/* Runs on the caller's thread and stack. It must return, and must not use the same context. */
typedef void KilnHandler(const KilnDiagnostic *diagnostic, void *user);

/* `handler` may be NULL. Returns NULL if no memory is left. */
KilnContext *kiln_create(KilnHandler *handler, void *user);
/* Modules stay loaded. NULL is allowed. */
void kiln_destroy(KilnContext *context);

/* Replaces the options by `words`, which are those of `kiln cc` and end in NULL. On failure the
 * old ones stay. */
bool kiln_set_options(KilnContext *context, const char *const *words);
/* Lets modules that are loaded from now on refer to `address` as `name`. */
bool kiln_add_symbol(KilnContext *context, const char *name, const void *address);

/* Each compiles one source, which then waits in the context. One that fails adds nothing. `name`
 * stands for the text in messages, and its folder is searched by #include "...". A file's suffix
 * gives its language. */
bool kiln_compile_string(KilnContext *context, const char *name, const char *text);
bool kiln_compile_file(KilnContext *context, const char *path);
/* Drops the sources that wait. The next three do that too, whether they succeed or not. */
void kiln_discard(KilnContext *context);

/* Each joins the sources that wait into one file. On failure the old file stays. */
bool kiln_write_object(KilnContext *context, const char *path);
bool kiln_write_program(KilnContext *context, const char *path);
/* Links the sources that wait, loads them and runs their constructors. */
KilnModule *kiln_load(KilnContext *context);

/* Returns the address of a function or variable that is not static or hidden, or NULL. */
void *kiln_lookup(KilnModule *module, const char *name);
/* Runs the destructors and frees the module, whose code must not be running. NULL is allowed. */
void kiln_unload(KilnModule *module);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
