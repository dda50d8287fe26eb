// The rules that make knows without being told, and the turning of suffix rules into pattern rules.
#include "make/graph_state.h"

static const char builtin_suffixes[] =
    ".out .a .ln .o .c .cc .C .cpp .p .f .F .m .r .y .l .ym .yl .s .S .mod .sym .def .h .info .dvi "
    ".tex .texinfo .texi .txinfo .w .ch .web .sh .elc .el";

#define LINK(kind)                                                                                 \
    { "." kind, "$(LINK." kind ") $^ $(LOADLIBES) $(LDLIBS) -o $@" }
#define COMPILE(kind)                                                                              \
    { "." kind ".o", "$(COMPILE." kind ") $(OUTPUT_OPTION) $<" }
#define ASSEMBLE(kind)                                                                             \
    { "." kind ".o", "$(COMPILE." kind ") -o $@ $<" }
#define TEXINFO(kind)                                                                              \
    {"." kind ".info", "$(MAKEINFO) $(MAKEINFO_FLAGS) $< -o $@"}, {                                \
        "." kind ".dvi", "$(TEXI2DVI) $(TEXI2DVI_FLAGS) $<"                                        \
    }

// The odd blanks in these recipes show in what is echoed, and so are GNU make's.
static const struct {
    const char *name;
    const char *recipe;
} suffix_rules[] = {
    LINK("o"),
    LINK("s"),
    LINK("S"),
    LINK("c"),
    LINK("cc"),
    LINK("C"),
    LINK("cpp"),
    LINK("f"),
    LINK("F"),
    LINK("m"),
    LINK("p"),
    LINK("r"),
    COMPILE("c"),
    COMPILE("cc"),
    COMPILE("C"),
    COMPILE("cpp"),
    COMPILE("f"),
    COMPILE("F"),
    COMPILE("m"),
    COMPILE("p"),
    COMPILE("r"),
    ASSEMBLE("s"),
    ASSEMBLE("S"),
    ASSEMBLE("mod"),
    TEXINFO("texinfo"),
    TEXINFO("texi"),
    TEXINFO("txinfo"),
    {".mod", "$(COMPILE.mod) -o $@ -e $@ $^"},
    {".def.sym", "$(COMPILE.def) -o $@ $<"},
    {".sh", "cat $< >$@ \n chmod a+x $@"},
    {".c.ln", "$(LINT.c) -C$* $<"},
    {".y.ln", "$(YACC.y) $< \n $(LINT.c) -C$* y.tab.c \n $(RM) y.tab.c"},
    {".l.ln", "@$(RM) $*.c\n $(LEX.l) $< > $*.c\n$(LINT.c) -i $*.c -o $@\n $(RM) $*.c"},
    {".y.c", "$(YACC.y) $< \n mv -f y.tab.c $@"},
    {".l.c", "@$(RM) $@ \n $(LEX.l) $< > $@"},
    {".ym.m", "$(YACC.m) $< \n mv -f y.tab.c $@"},
    {".lm.m", "@$(RM) $@ \n $(LEX.m) $< > $@"},
    {".l.r", "$(LEX.l) $< > $@ \n mv -f lex.yy.r $@"},
    {".F.f", "$(PREPROCESS.F) $(OUTPUT_OPTION) $<"},
    {".r.f", "$(PREPROCESS.r) $(OUTPUT_OPTION) $<"},
    {".S.s", "$(PREPROCESS.S) $< > $@"},
    {".tex.dvi", "$(TEX) $<"},
    {".w.c", "$(CTANGLE) $< - $@"},
    {".w.tex", "$(CWEAVE) $< - $@"},
    {".web.p", "$(TANGLE) $<"},
    {".web.tex", "$(WEAVE) $<"},
};

static const struct {
    const char *target;
    const char *prerequisites;
    const char *recipe;
    bool is_terminal;
} pattern_rules[] = {
    {"(%)", "%", "$(AR) $(ARFLAGS) $@ $<", false},
    {"%.out", "%", "@rm -f $@ \n cp $< $@", false},
    {"%.c", "%.w %.ch", "$(CTANGLE) $^ $@", false},
    {"%.tex", "%.w %.ch", "$(CWEAVE) $^ $@", false},
    {"%", "%,v", "$(CHECKOUT,v)", true},
    {"%", "RCS/%,v", "$(CHECKOUT,v)", true},
    {"%", "RCS/%", "$(CHECKOUT,v)", true},
    {"%", "s.%", "$(GET) $(GFLAGS) $(SCCS_OUTPUT_OPTION) $<", true},
    {"%", "SCCS/s.%", "$(GET) $(GFLAGS) $(SCCS_OUTPUT_OPTION) $<", true},
};

static Recipe *builtin_recipe(Make *make, const char *text) {
    Recipe *recipe = NEW(make->arena, Recipe);
    for (Str rest = str_from(text); rest.length != 0;)
        PUSH(make->arena, &recipe->lines, str_take_until(&rest, '\n'));
    return recipe;
}

void add_builtin_suffixes(Make *make) {
    Str names = make->options.no_builtin_rules ? STR("") : str_from(builtin_suffixes);
    Target *suffixes = make->graph->suffixes;
    suffixes->is_built_in = true;
    parse_prerequisites(make, names, (Str){0}, &suffixes->prerequisites);
    variable_define(make, STR("SUFFIXES"), names, ORIGIN_DEFAULT, FLAVOR_SIMPLE);
}

// Adds `target: %from`, or with no `from` a rule that only says that such files are of a known
// kind.
static void add_suffix_rule(Make *make, Pattern target, const Str *from, Recipe *recipe) {
    PatternRule rule = {.recipe = recipe, .normal_count = from != NULL};
    target.has_percent = true;
    PUSH(make->arena, &rule.targets, target);
    if (from)
        PUSH(make->arena, &rule.prerequisites, (Pattern){STR(""), *from, true});
    add_pattern_rule(make, rule, false);
}

static void convert_rules_from(Make *make, const Target *source) {
    const PrerequisiteList *suffixes = &make->graph->suffixes->prerequisites;
    const Str *from = &source->name;
    add_suffix_rule(make, (Pattern){STR(""), *from, true}, NULL, NULL);
    if (source->recipe)
        add_suffix_rule(make, (Pattern){STR(""), STR(""), true}, from, source->recipe);

    Buffer name = {.arena = make->arena};
    buffer_str(&name, *from);
    for (uint32_t i = 0; i < suffixes->count; i++) {
        Str to = suffixes->items[i].target->name;
        name.length = from->length;
        buffer_str(&name, to);
        const Target *rule = graph_find(make, buffer_contents(&name));
        if (!rule || !rule->recipe || str_equal(*from, to))
            continue;
        if (rule->prerequisites.count != 0) {
            if (make->posix)
                continue;
            make_error(make, rule->recipe->where,
                       "warning: ignoring prerequisites on suffix rule definition");
        }
        if (str_equal(to, STR(".a")))
            add_suffix_rule(make, (Pattern){STR("("), STR(".o)"), true}, from, rule->recipe);
        add_suffix_rule(make, (Pattern){STR(""), to, true}, from, rule->recipe);
    }
}

void add_implied_pattern_rules(Make *make) {
    Target *suffixes = make->graph->suffixes;
    bool has_builtins = !make->options.no_builtin_rules;
    if (!has_builtins && suffixes->is_built_in) { // the makefile may have put -r in MAKEFLAGS
        suffixes->prerequisites.count = 0;
        add_builtin_suffixes(make);
    }
    for (size_t i = 0; has_builtins && i < COUNT_OF(suffix_rules); i++) {
        Target *rule = graph_target(make, str_from(suffix_rules[i].name));
        if (!rule->recipe) {
            rule->recipe = builtin_recipe(make, suffix_rules[i].recipe);
            rule->is_built_in = true;
        }
    }
    for (uint32_t i = 0; i < suffixes->prerequisites.count; i++)
        convert_rules_from(make, suffixes->prerequisites.items[i].target);
    for (size_t i = 0; has_builtins && i < COUNT_OF(pattern_rules); i++) {
        PatternRule rule = parse_pattern_rule(make, str_from(pattern_rules[i].target),
                                              str_from(pattern_rules[i].prerequisites));
        rule.recipe = builtin_recipe(make, pattern_rules[i].recipe);
        rule.is_terminal = pattern_rules[i].is_terminal;
        add_pattern_rule(make, rule, false);
    }
}
