// Expanding a recipe. A line may become several commands, each with prefixes of its own besides
// those of the line.
#include "make/recipe.h"

#include "make/text.h"

static Str read_prefixes(Str text, RecipeCommand *command) {
    for (; text.length != 0 && strchr("@-+ \t", text.text[0]); text = str_after(text, 1)) {
        command->is_silent |= text.text[0] == '@';
        command->ignores_error |= text.text[0] == '-';
        command->is_recursive |= text.text[0] == '+';
    }
    return text;
}

static bool contains(Str text, Str part) {
    return text.length != 0 && str_find_text(text, part);
}

// Takes from `*text` all up to the first newline that no backslash escapes.
static Str take_line(Str *text) {
    size_t end = 0;
    while (end < text->length && text->text[end] != '\n')
        end += text->text[end] == '\\' && end + 1 < text->length ? 2 : 1;
    Str line = {text->text, end};
    *text = str_after(*text, MIN(end + 1, text->length));
    return line;
}

// Inside $(...) a continued line is make's to join, and elsewhere the shell's, less one tab.
static Str join_continued_lines(Arena *arena, Str line) {
    if (!contains(line, STR("\\\n")))
        return line;
    Buffer joined = {.arena = arena};
    char open = 0;
    unsigned depth = 0;
    for (size_t at = 0; at < line.length; at++) {
        char character = line.text[at];
        if (depth != 0 && str_starts_with(str_after(line, at), STR("\\\\"))) {
            buffer_byte(&joined, line.text[at++]);
        } else if (depth != 0 && str_starts_with(str_after(line, at), STR("\\\n"))) {
            for (at++; at + 1 < line.length && is_space(line.text[at + 1]);)
                at++;
            while (is_blank(joined.bytes[joined.length - 1]))
                joined.length--;
            character = ' ';
        } else if (at >= 2 && str_starts_with(str_after(line, at - 2), STR("\\\n\t"))) {
            continue;
        } else if (depth != 0) {
            depth += character == open;
            depth -= character == (open == '(' ? ')' : '}');
        } else if (at != 0 && line.text[at - 1] == '$' && (character == '(' || character == '{')) {
            open = character;
            depth = 1;
        }
        buffer_byte(&joined, character);
    }
    return buffer_contents(&joined);
}

Shell shell_of_scope(Make *make, const Scope *scope) {
    return (Shell){expand_variable(make, scope, STR("SHELL")),
                   expand_variable(make, scope, STR(".SHELLFLAGS")),
                   expand_variable(make, scope, STR("IFS"))};
}

static Str join_lines(Arena *arena, const Job *job) {
    Buffer script = {.arena = arena};
    for (uint32_t i = 0; i < job->line_count; i++) {
        if (i != 0)
            buffer_byte(&script, '\n');
        buffer_str(&script, job->lines[i]);
    }
    return buffer_contents(&script);
}

// Under .ONESHELL only the first line's prefixes count, and a POSIX shell is spared the others.
static Str without_inner_prefixes(Arena *arena, Str script) {
    Buffer plain = {.arena = arena};
    RecipeCommand unused = {0};
    while (script.length != 0) {
        script = read_prefixes(script, &unused);
        const char *start = script.text;
        take_line(&script);
        buffer_append(&plain, start, (size_t)(script.text - start));
    }
    return buffer_contents(&plain);
}

// Returns whether the line has turned out to be recursive.
static bool add_commands(Arena *arena, const Job *job, const Shell *shell, RecipeCommand line,
                         RecipeCommands *commands) {
    while (line.text.length != 0) {
        RecipeCommand command = line;
        line.text = read_prefixes(line.text, &command);
        line.is_recursive = command.is_recursive;
        if (!job->is_one_shell) {
            command.text = take_line(&line.text);
            command.words = shell_words(arena, shell, command.text);
        } else if (line.text.length != 0) {
            command.text =
                shell_is_posix(shell) ? without_inner_prefixes(arena, line.text) : line.text;
            if (strspn(line.text.text, " \t\n") < line.text.length)
                command.words = shell_script_words(arena, shell, command.text);
            line.text.length = 0;
        }
        if (command.words.count != 0)
            PUSH(arena, commands, command);
    }
    return line.is_recursive;
}

// What can be told of a line before it is expanded.
static RecipeCommand read_line(Make *make, const Job *job, uint32_t index) {
    Str written = job->is_one_shell ? join_lines(make->arena, job) : job->lines[index];
    RecipeCommand line = {
        .text = written,
        .where = {job->location.file, job->location.line + index},
        .is_silent = job->is_silent,
        .ignores_error = job->ignores_errors || make->options.ignore_errors,
        .is_recursive = contains(written, STR("$(MAKE)")) || contains(written, STR("${MAKE}")),
    };
    read_prefixes(written, &line);
    return line;
}

RecipeCommands recipe_expand(Make *make, Job *job) {
    Arena *arena = make->arena;
    RecipeCommands commands = {0};
    uint32_t count = job->is_one_shell ? 1 : job->line_count;
    bool may_run = !make->options.touch;
    for (uint32_t i = 0; !may_run && i < count; i++)
        may_run = read_line(make, job, i).is_recursive;
    if (!may_run)
        return commands;
    Location outer = make->reading;
    Shell shell = shell_of_scope(make, job->scope);
    job->is_all_recursive = true;
    for (uint32_t i = 0; i < count; i++) {
        RecipeCommand line = read_line(make, job, i);
        make->reading = line.where;
        line.text = expand(make, job->scope, join_continued_lines(arena, line.text));
        bool is_recursive = add_commands(arena, job, &shell, line, &commands);
        job->is_all_recursive &= is_recursive;
    }
    make->reading = outer;
    return commands;
}
