// The statements of a makefile: telling what kind a line is, and the assignments and directives.
#include "make/source.h"

enum { DEEPEST_READING = 10000 };

Statement parse_definition(const Make *make, Str line, Assignment *assignment) {
    *assignment = (Assignment){.origin = ORIGIN_FILE, .where = make->reading};
    for (Str word; !assignment_parse(line, assignment);) {
        next_word(&line, &word);
        assignment->name = trim(line);
        if (str_equal(word, STR("export")))
            assignment->exports = true;
        else if (str_equal(word, STR("override")))
            assignment->origin = ORIGIN_OVERRIDE;
        else if (str_equal(word, STR("private")))
            assignment->is_private = true;
        else if (str_equal(word, STR("define")))
            return STATEMENT_DEFINE;
        else
            return str_equal(word, STR("undefine")) ? STATEMENT_UNDEFINE : STATEMENT_OTHER;
    }
    return STATEMENT_ASSIGN;
}

// Reads up to the matching `endef`, and leaves the lines before it in `body`.
static void read_define_body(Source *source, Buffer *body) {
    Make *make = source->make;
    Location start = make->reading;
    Buffer *joined = scratch_take(make);
    Buffer *uncommented = scratch_take(make);
    for (unsigned depth = 1;;) {
        Str line;
        if (!source_next_line(source, &line))
            make_fatal(make, start, "missing 'endef', unterminated 'define'");
        line = join_continuations(make, line, joined);
        Str rest = line;
        Str word;
        if (next_word(&rest, &word) && line.text[0] != recipe_prefix(make)) {
            depth += str_equal(word, STR("define"));
            if (str_equal(word, STR("endef"))) {
                find_line_end(rest, false, uncommented, &rest);
                if (trim(rest).length > 0 && !is_skipping(source))
                    make_error(make, make->reading, "extraneous text after 'endef' directive");
                if (--depth == 0)
                    break;
            }
        }
        buffer_str(body, line);
        buffer_byte(body, '\n');
    }
    body->length -= body->length > 0;
    scratch_release(make, uncommented);
    scratch_release(make, joined);
}

static Str trimmed_name(const Source *source, Str text) {
    Str name = trim(expand(source->make, source->scope, text));
    if (name.length == 0)
        make_fatal(source->make, source->make->reading, "empty variable name");
    return name;
}

static void read_define(Source *source, Assignment *assignment) {
    Make *make = source->make;
    if (!is_skipping(source)) {
        if (assignment_parse(assignment->name, assignment) && assignment->value.length > 0)
            make_error(make, make->reading, "extraneous text after 'define' directive");
        assignment->name = trimmed_name(source, assignment->name);
    }
    Buffer *body = scratch_take(make);
    read_define_body(source, body);
    assignment->value = buffer_contents(body);
    if (!is_skipping(source))
        assign(make, source->scope, assignment);
    scratch_release(make, body);
}

static void read_definition(Source *source, Statement statement, Assignment *assignment) {
    Make *make = source->make;
    if (!is_skipping(source))
        finish_rule(source);
    if (statement == STATEMENT_DEFINE) {
        read_define(source, assignment);
    } else if (is_skipping(source)) {
        return;
    } else if (statement == STATEMENT_UNDEFINE) {
        variable_undefine(make, trimmed_name(source, assignment->name), assignment->origin);
    } else {
        assignment->name = assignment_name(make, source->scope, assignment->name, make->reading);
        assign(make, source->scope, assignment);
    }
}

static void set_export(Source *source, Str names, Export export) {
    Make *make = source->make;
    if (names.length == 0)
        make->export_all = export == EXPORT_ALWAYS;
    names = expand(make, source->scope, names);
    for (Str name; next_word(&names, &name);) {
        Variable *variable = variable_find(make, source->scope, name);
        if (!variable)
            variable = variable_define(make, name, STR(""), ORIGIN_FILE, FLAVOR_SIMPLE);
        variable->export = export;
    }
}

static void read_export(Source *source, Str rest) {
    set_export(source, rest, EXPORT_ALWAYS);
}

static void read_unexport(Source *source, Str rest) {
    set_export(source, rest, EXPORT_NEVER);
}

static void read_vpath(Source *source, Str rest) {
    graph_vpath(source->make, expand(source->make, source->scope, rest));
}

static void read_required_include(Source *source, Str rest) {
    read_include(source, rest, false);
}

static void read_optional_include(Source *source, Str rest) {
    read_include(source, rest, true);
}

static void read_load(Source *source, Str rest) {
    make_fatal(source->make, source->make->reading,
               "the 'load' directive is not supported: cannot load '%.*s'", STR_ARGS(rest));
}

static bool read_directive(Source *source, Str keyword, Str rest) {
    static const struct {
        const char *keyword;
        void (*read)(Source *source, Str rest);
    } directives[] = {
        {"export", read_export},
        {"unexport", read_unexport},
        {"vpath", read_vpath},
        {"include", read_required_include},
        {"-include", read_optional_include},
        {"sinclude", read_optional_include},
        {"load", read_load},
        {"-load", read_load},
    };
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (str_equal(keyword, str_from(directives[i].keyword))) {
            finish_rule(source);
            directives[i].read(source, rest);
            return true;
        }
    }
    return false;
}

// `text` is the line without its continuations and its comment.
static void read_statement(Source *source, Str line, Str text) {
    Make *make = source->make;
    Str rest = text;
    Str keyword;
    if (!next_word(&rest, &keyword))
        return;
    Assignment assignment;
    Statement statement = parse_definition(make, text, &assignment);
    if (statement != STATEMENT_OTHER) {
        read_definition(source, statement, &assignment);
        return;
    }
    rest = trim_start(rest);
    if (read_conditional(source, keyword, rest) || is_skipping(source) ||
        read_directive(source, keyword, rest))
        return;
    if (line.text[0] == recipe_prefix(make))
        make_fatal(make, make->reading, "recipe commences before first target");
    finish_rule(source);
    read_rule_line(source, line);
}

void read_source(Source *source) {
    Make *make = source->make;
    if (++make->reader->depth > DEEPEST_READING)
        make_fatal(make, make->reading, "includes and evals are nested more than %d deep",
                   DEEPEST_READING);
    Buffer *joined = scratch_take(make);
    Buffer *uncommented = scratch_take(make);
    source->rule_text = scratch_take(make);
    for (Str line, text; source_next_line(source, &line);) {
        if (line.length == 0)
            continue;
        if (source->has_rule && line.text[0] == recipe_prefix(make)) {
            if (!is_skipping(source))
                add_recipe_line(source, str_after(line, 1));
        } else if (line.text[0] != '#') {
            find_line_end(join_continuations(make, line, joined), false, uncommented, &text);
            read_statement(source, line, text);
        }
    }
    if (source->is_file)
        make->reading.line = source->next_line;
    if (source->conditionals.count > 0)
        make_fatal(make, make->reading, "missing 'endif'");
    finish_rule(source);
    scratch_release(make, source->rule_text);
    scratch_release(make, uncommented);
    scratch_release(make, joined);
    make->reader->depth--;
}

void read_text(Make *make, const Scope *scope, Str text) {
    read_source(&(Source){.make = make, .scope = scope, .rest = text, .sets_default_goal = true});
}
