// The functions on file names, and those that reach outside: to folders, files and commands.
#include "base/file.h"
#include "make/function.h"
#include "make/job.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static size_t suffix_start(Str name) {
    Str base = str_after(name, folder_part(name).length);
    const char *dot = memrchr(base.text, '.', base.length);
    return dot ? (size_t)(dot - name.text) : name.length;
}

void function_dir(Call *call) {
    for (Str text = call->arguments[0], name; next_word(&text, &name);) {
        name = folder_part(name);
        call_word(call, name.length > 0 ? name : STR("./"));
    }
}

void function_notdir(Call *call) {
    for (Str text = call->arguments[0], name; next_word(&text, &name);)
        call_word(call, str_after(name, folder_part(name).length));
}

void function_suffix(Call *call) {
    for (Str text = call->arguments[0], name; next_word(&text, &name);) {
        Str suffix = str_after(name, suffix_start(name));
        if (suffix.length > 0)
            call_word(call, suffix);
    }
}

void function_basename(Call *call) {
    for (Str text = call->arguments[0], name; next_word(&text, &name);)
        call_word(call, (Str){name.text, suffix_start(name)});
}

void function_wildcard(Call *call) {
    Words names = {0};
    split_names(call->make, call->arguments[0], NAMES_GLOB | NAMES_EXISTING | NAMES_KEEP_DOT,
                &names);
    for (uint32_t i = 0; i < names.count; i++)
        call_word(call, names.items[i]);
}

void function_realpath(Call *call) {
    char resolved[PATH_MAX];
    for (Str text = call->arguments[0], name; next_word(&text, &name);)
        if (realpath(arena_string(call->make->arena, name), resolved))
            call_word(call, str_from(resolved));
}

// Follows `path` from the folder that `result` holds from `root` on, which has no last slash.
static void follow_path(Str path, Buffer *result, size_t root) {
    while (path.length > 0) {
        Str part = str_take_until(&path, '/');
        if (str_equal(part, STR(".."))) {
            while (result->length > root && result->bytes[--result->length] != '/')
                continue;
        } else if (part.length > 0 && !str_equal(part, STR("."))) {
            buffer_byte(result, '/');
            buffer_str(result, part);
        }
    }
}

void function_abspath(Call *call) {
    for (Str text = call->arguments[0], name; next_word(&text, &name);) {
        call_word(call, STR(""));
        size_t root = call->result->length;
        if (name.text[0] != '/')
            follow_path(str_from(call->make->folder), call->result, root);
        follow_path(name, call->result, root);
        if (call->result->length == root)
            buffer_byte(call->result, '/');
    }
}

static _Noreturn void file_failed(Make *make, const char *action, const char *path) {
    make_fatal(make, make->reading, "%s: %s: %s", action, path, strerror(errno));
}

static void write_file(const Call *call, const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file)
        file_failed(call->make, "open", path);
    jobs_note_written_file(call->make);
    if (call->count > 1) {
        Str text = call->arguments[1];
        if (fwrite(text.text, 1, text.length, file) < text.length ||
            (!str_ends_with(text, STR("\n")) && fputc('\n', file) == EOF))
            file_failed(call->make, "write", path);
    }
    if (fclose(file) != 0)
        file_failed(call->make, "close", path);
}

static void read_file(const Call *call, const char *path) {
    if (call->count > 1)
        make_fatal(call->make, expansion_place(call->make), "file: too many arguments");
    File file;
    if (!file_read(call->make->heap, strcmp(path, "-") == 0 ? "./-" : path, &file)) {
        if (errno != ENOENT)
            file_failed(call->make, "open", path);
        return;
    }
    if (str_ends_with(file.contents, STR("\n")))
        file.contents.length -= str_ends_with(file.contents, STR("\r\n")) ? 2 : 1;
    buffer_str(call->result, file.contents);
}

void function_file(Call *call) {
    Make *make = call->make;
    Str text = call->arguments[0];
    bool reads = str_starts_with(text, STR("<"));
    bool appends = str_starts_with(text, STR(">>"));
    if (!reads && !str_starts_with(text, STR(">")))
        make_fatal(make, expansion_place(make), "file: invalid file operation: %.*s",
                   STR_ARGS(text));
    const char *path = arena_string(make->arena, trim_start(str_after(text, appends ? 2 : 1)));
    if (!path[0])
        make_fatal(make, expansion_place(make), "file: missing filename");
    if (reads)
        read_file(call, path);
    else
        write_file(call, path, appends ? "ae" : "we");
}

void shell_output(Make *make, const Scope *scope, Str command, bool trims_all, Buffer *result) {
    Buffer *output = scratch_take(make);
    int status = job_capture(make, scope, command, output);
    variable_define(make, STR(".SHELLSTATUS"), str_from(arena_format(make->arena, "%d", status)),
                    ORIGIN_OVERRIDE, FLAVOR_SIMPLE);
    size_t kept = result->length;
    for (const char *at = buffer_terminate(output); *at; at++) {
        if (at[0] == '\r' && at[1] == '\n')
            continue;
        buffer_byte(result, *at == '\n' ? ' ' : *at);
        if (*at != '\n' || (!trims_all && at[1]))
            kept = result->length;
    }
    result->length = kept;
    scratch_release(make, output);
}

void function_shell(Call *call) {
    shell_output(call->make, call->scope, call->arguments[0], true, call->result);
}
