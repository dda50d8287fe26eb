// The variables that exist before any makefile is read: make's own, the names of the tools that the
// built-in rules run, and those of the environment.
#include "make/evaluate.h"

#include <sys/utsname.h>

typedef struct {
    const char *name;
    const char *value;
} Default;

static const Default own_variables[] = {
    {".VARIABLES", ""},
    {".RECIPEPREFIX", ""},
    {".SHELLFLAGS", "-c"},
    {".LOADED", ""},
    {".FEATURES", "target-specific order-only second-expansion else-if shortest-stem undefine "
                  "oneshell nocomment grouped-target extra-prereqs archives jobserver output-sync "
                  "check-symlink"},
    {"MAKE_VERSION", "4.3"},
    {"MAKEFILES", ""},
    {"SHELL", "/bin/sh"},
};

// Each value follows the prefix of Kiln's tools.
static const Default kiln_tools[] = {{"CC", "cc"}, {"AS", "as"}, {"LD", "ld"}, {"AR", "ar"}};

static const Default builtin_variables[] = {
    {".LIBPATTERNS", "lib%.so lib%.a"},
    {"ARFLAGS", "rv"},
    {"CHECKOUT,v", "+$(if $(wildcard $@),,$(CO) $(COFLAGS) $< $@)"},
    {"CO", "co"},
    {"COFLAGS", ""},
    {"COMPILE.C", "$(COMPILE.cc)"},
    {"COMPILE.F", "$(FC) $(FFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c"},
    {"COMPILE.S", "$(CC) $(ASFLAGS) $(CPPFLAGS) $(TARGET_MACH) -c"},
    {"COMPILE.c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c"},
    {"COMPILE.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c"},
    {"COMPILE.cpp", "$(COMPILE.cc)"},
    {"COMPILE.def", "$(M2C) $(M2FLAGS) $(DEFFLAGS) $(TARGET_ARCH)"},
    {"COMPILE.f", "$(FC) $(FFLAGS) $(TARGET_ARCH) -c"},
    {"COMPILE.m", "$(OBJC) $(OBJCFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c"},
    {"COMPILE.mod", "$(M2C) $(M2FLAGS) $(MODFLAGS) $(TARGET_ARCH)"},
    {"COMPILE.p", "$(PC) $(PFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c"},
    {"COMPILE.r", "$(FC) $(FFLAGS) $(RFLAGS) $(TARGET_ARCH) -c"},
    {"COMPILE.s", "$(AS) $(ASFLAGS) $(TARGET_MACH)"},
    {"CPP", "$(CC) -E"},
    {"CTANGLE", "ctangle"},
    {"CWEAVE", "cweave"},
    {"CXX", "g++"},
    {"F77", "$(FC)"},
    {"F77FLAGS", "$(FFLAGS)"},
    {"FC", "f77"},
    {"GET", "get"},
    {"LEX", "lex"},
    {"LEX.l", "$(LEX) $(LFLAGS) -t"},
    {"LEX.m", "$(LEX) $(LFLAGS) -t"},
    {"LINK.C", "$(LINK.cc)"},
    {"LINK.F", "$(FC) $(FFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)"},
    {"LINK.S", "$(CC) $(ASFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_MACH)"},
    {"LINK.c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)"},
    {"LINK.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)"},
    {"LINK.cpp", "$(LINK.cc)"},
    {"LINK.f", "$(FC) $(FFLAGS) $(LDFLAGS) $(TARGET_ARCH)"},
    {"LINK.m", "$(OBJC) $(OBJCFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)"},
    {"LINK.o", "$(CC) $(LDFLAGS) $(TARGET_ARCH)"},
    {"LINK.p", "$(PC) $(PFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)"},
    {"LINK.r", "$(FC) $(FFLAGS) $(RFLAGS) $(LDFLAGS) $(TARGET_ARCH)"},
    {"LINK.s", "$(CC) $(ASFLAGS) $(LDFLAGS) $(TARGET_MACH)"},
    {"LINT", "lint"},
    {"LINT.c", "$(LINT) $(LINTFLAGS) $(CPPFLAGS) $(TARGET_ARCH)"},
    {"M2C", "m2c"},
    {"MAKEINFO", "makeinfo"},
    {"OBJC", "cc"},
    {"OUTPUT_OPTION", "-o $@"},
    {"PC", "pc"},
    {"PREPROCESS.F", "$(FC) $(FFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -F"},
    {"PREPROCESS.S", "$(CC) -E $(CPPFLAGS)"},
    {"PREPROCESS.r", "$(FC) $(FFLAGS) $(RFLAGS) $(TARGET_ARCH) -F"},
    {"RM", "rm -f"},
    {"TANGLE", "tangle"},
    {"TEX", "tex"},
    {"TEXI2DVI", "texi2dvi"},
    {"WEAVE", "weave"},
    {"YACC", "yacc"},
    {"YACC.m", "$(YACC) $(YFLAGS)"},
    {"YACC.y", "$(YACC) $(YFLAGS)"},
};

static const Default posix_variables[] = {
    {".SHELLFLAGS", "-ec"}, {"AR", "ar"},           {"ARFLAGS", "-rvU"}, {"AS", "as"},
    {"CC", "c99"},          {"CFLAGS", "-O1"},      {"FC", "fort77"},    {"FFLAGS", "-O1"},
    {"LD", "ld"},           {"SCCSGETFLAGS", "-s"},
};

static Variable *define(Make *make, const char *name, const char *value, Origin origin,
                        Flavor flavor) {
    return variable_define(make, str_from(name), str_from(value), origin, flavor);
}

static void define_all(Make *make, const Default *table, size_t count, Flavor flavor) {
    for (size_t i = 0; i < count; i++)
        define(make, table[i].name, table[i].value, ORIGIN_DEFAULT, flavor);
}

void variables_define_builtin(Make *make) {
    if (make->options.no_builtin_variables)
        return;
    define_all(make, builtin_variables, COUNT_OF(builtin_variables), FLAVOR_RECURSIVE);
    const char *prefix = make->tool_prefix ? make->tool_prefix : "kiln-";
    for (const Default *tool = kiln_tools; tool < kiln_tools + COUNT_OF(kiln_tools); tool++)
        define(make, tool->name, arena_format(make->arena, "%s%s", prefix, tool->value),
               ORIGIN_DEFAULT, FLAVOR_SIMPLE);
}

static void remove_all(Make *make, const Default *table, size_t count) {
    for (size_t i = 0; i < count; i++)
        variable_undefine(make, str_from(table[i].name), ORIGIN_DEFAULT);
}

void variables_remove_builtin(Make *make) {
    remove_all(make, builtin_variables, COUNT_OF(builtin_variables));
    remove_all(make, kiln_tools, COUNT_OF(kiln_tools));
}

void variables_define_posix(Make *make) {
    define_all(make, posix_variables, COUNT_OF(posix_variables), FLAVOR_SIMPLE);
}

static void define_automatic_parts(Make *make) {
    for (const char *name = "@%*<?^+"; *name; name++) {
        define(make, (char[]){*name, 'D', 0},
               arena_format(make->arena, "$(patsubst %%/,%%,$(dir $%c))", *name), ORIGIN_AUTOMATIC,
               FLAVOR_RECURSIVE);
        define(make, (char[]){*name, 'F', 0}, arena_format(make->arena, "$(notdir $%c)", *name),
               ORIGIN_AUTOMATIC, FLAVOR_RECURSIVE);
    }
}

// The user's SHELL is handed on to commands, but does not run them.
static void import_environment(Make *make, char **environment) {
    for (; *environment; environment++) {
        const char *equals = strchr(*environment, '=');
        if (!equals)
            continue;
        Str name = str_between(*environment, equals);
        if (str_equal(name, STR("SHELL"))) {
            make->variables->outer_shell = arena_duplicate(make->arena, *environment);
            define(make, "SHELL", "/bin/sh", ORIGIN_FILE, FLAVOR_RECURSIVE)->export = EXPORT_NEVER;
        } else {
            variable_define(make, name, str_from(equals + 1), ORIGIN_ENVIRONMENT, FLAVOR_RECURSIVE)
                ->export = str_equal(name, STR("MAKE_RESTARTS")) ? EXPORT_NEVER : EXPORT_ALWAYS;
        }
    }
}

void variables_create(Make *make, char **environment) {
    Variables *variables = make->variables = NEW(make->arena, Variables);
    variables->index.arena = make->arena;
    variables->temporary.heap = make->heap;
    variables->plain_target.inherits = true;
    map_reserve(&variables->index, 400);

    define_all(make, own_variables, COUNT_OF(own_variables), FLAVOR_SIMPLE);
    variables->names = variable_find(make, NULL, STR(".VARIABLES"));
    variable_find(make, NULL, STR("MAKEFILES"))->export = EXPORT_IF_SET;
    struct utsname system;
    uname(&system);
    define(make, "MAKE_HOST", arena_format(make->arena, "%s-pc-linux-gnu", system.machine),
           ORIGIN_DEFAULT, FLAVOR_SIMPLE);
    define_automatic_parts(make);
    import_environment(make, environment);
    define(make, "MAKELEVEL", arena_format(make->arena, "%u", make->level), ORIGIN_ENVIRONMENT,
           FLAVOR_SIMPLE);
    define(make, "CURDIR", make->folder, ORIGIN_FILE, FLAVOR_SIMPLE);
    define(make, ".DEFAULT_GOAL", "", ORIGIN_FILE, FLAVOR_SIMPLE);
    define(make, "MAKEFILE_LIST", "", ORIGIN_FILE, FLAVOR_SIMPLE);
}
