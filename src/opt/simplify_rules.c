// Applying rules.def. The table is read three times: to number the rules, to hold their patterns as
// data, and to turn their conditions and results into code. An index by the operations of an
// instruction and of its operands leaves few patterns to try, and most often none.
#include "codegen/division.h"
#include "opt/rule.h"
#include "opt/simplifier.h"

enum { VARIABLE_COUNT = NODE_REAL - NODE_X + 1, FAMILY_COUNT = NODE_END - NODE_FIRST_FAMILY };

typedef struct {
    IrValue values[VARIABLE_COUNT];
    uint8_t operations[FAMILY_COUNT];
    uint8_t comparison; // of whichever family
    uint8_t promises;   // that every operation made
} Bindings;

typedef struct {
    Simplifier *s;
    const Ssa *ssa;
    const IrInstruction *root;
    Bindings bound;
    const int16_t *next; // in the pattern
    unsigned swaps;      // a bit for each operation that commutes, in the order that they are met
    unsigned choices;    // how many of those have been met
    IrValue bounded;     // the last value that was asked about
    Bounds bounds;
} Match;

Family opt_rule_family(unsigned node) {
    static const Family families[FAMILY_COUNT] = {
        {IR_EQ, IR_ULE},    {IR_EQ, IR_NE},     {IR_SLT, IR_SLE},
        {IR_AND, IR_XOR},   {IR_ADD, IR_MUL},   {IR_SHL, IR_SAR},
        {IR_SEXT, IR_ZEXT}, {IR_FADD, IR_FDIV}, {IR_FEQ, IR_UNORDERED}};
    return node >= NODE_FIRST_FAMILY ? families[node - NODE_FIRST_FAMILY] : (Family){node, node};
}

unsigned opt_operand_count(IrOperation operation) {
    const uint8_t *fields = ir_operations[operation].fields;
    return 1 + (fields[1] == IR_FIELD_VALUE) + (fields[2] == IR_FIELD_VALUE);
}

// ---- Matching

static bool match(Match *m, IrValue value);

static bool match_operands(Match *m, const IrInstruction *instruction, unsigned promised) {
    const Ssa *ssa = m->ssa;
    IrOperation operation = instruction->operation;
    IrValue a = instruction->a;
    IrValue b = instruction->b;
    int64_t count;
    bool has_constant = ssa_is_constant(ssa, b, &count);
    m->bound.promises &= instruction->notes;
    if (has_constant) {
        if (operation >= IR_SHL && operation <= IR_SAR &&
            (uint64_t)count >= ir_width(instruction->type))
            return false;
    } else if (ir_operations[operation].traits & IR_COMMUTES && !(promised & IR_IN_OBJECT) &&
               m->swaps >> m->choices++ & 1) {
        m->bound.promises &= ~IR_IN_OBJECT;
        a = instruction->b;
        b = instruction->a;
    }
    return match(m, a) && (b == IR_NO_VALUE || match(m, b)) &&
           (operation != IR_SELECT || match(m, instruction->c));
}

static bool bind(Match *m, unsigned node, IrValue value) {
    IrValue *bound = &m->bound.values[node - NODE_X];
    if (*bound == IR_NO_VALUE)
        *bound = value;
    // Constants of different types may be the same number.
    return *bound == value || (node >= NODE_C && ir_constant_bits(ssa_at(m->ssa, *bound)) ==
                                                     ir_constant_bits(ssa_at(m->ssa, value)));
}

static bool bind_family(Match *m, unsigned node, IrOperation operation) {
    Family family = opt_rule_family(node);
    uint8_t *bound = &m->bound.operations[node - NODE_FIRST_FAMILY];
    if (operation < family.first || operation > family.last || (*bound && *bound != operation))
        return false;
    *bound = operation;
    if (node <= NODE_SIGNED_ORDER)
        m->bound.comparison = operation;
    return true;
}

static bool match(Match *m, IrValue value) {
    const IrInstruction *instruction = ssa_at(m->ssa, value);
    IrOperation operation = instruction->operation;
    if (instruction->type == IR_I128 || instruction->type > IR_F128 || operation == IR_FORWARD)
        return false;
    bool is_number = operation == IR_CONSTANT && instruction->type <= IR_I64;
    for (unsigned promised = 0;;) {
        unsigned node = *m->next++;
        switch (node) {
        case NODE_X ... NODE_W:
            return bind(m, node, value);
        case NODE_C ... NODE_E:
            return is_number && bind(m, node, value);
        case NODE_REAL:
            m->bound.values[NODE_C - NODE_X] = value;
            return operation == IR_CONSTANT && instruction->type >= IR_F32 && bind(m, node, value);
        case NODE_NUMBER:
            return is_number && ir_constant_bits(instruction) == *m->next++;
        case NODE_PROMISE:
            promised = *m->next++;
            if (!(instruction->notes & promised))
                return false;
            break;
        case NODE_ONCE:
            if (instruction->uses > 1)
                return false;
            break;
        case NODE_FIRST_FAMILY ... NODE_END:
            return bind_family(m, node, operation) && match_operands(m, instruction, promised);
        default:
            return operation == node && match_operands(m, instruction, promised);
        }
    }
}

// ---- Building results

static IrValue build(Match *m, const uint64_t **next, IrType type) {
    Ssa *ssa = m->s->ssa;
    unsigned node = *(*next)++;
    IrInstruction made = {.type = type};
    switch (node) {
    case NODE_X ... NODE_REAL:
        return m->bound.values[node - NODE_X];
    case NODE_NUMBER:
        return ssa_integer(ssa, type, (int64_t) * (*next)++);
    case NODE_AS:
        type = *(*next)++;
        return build(m, next, type);
    case NODE_PROMISE:
        made.notes = *(*next)++;
        node = *(*next)++;
        break;
    default:
        break;
    }
    made.operation =
        node < NODE_FIRST_FAMILY ? node : m->bound.operations[node - NODE_FIRST_FAMILY];
    made.a = build(m, next, type);
    IrType first = ssa_type(ssa, made.a);
    if (made.operation >= IR_SEXT && made.operation <= IR_TRUNCATE)
        return simplify_convert(m->s, made.operation, type, made.a);
    if (made.operation == IR_SELECT) {
        made.b = build(m, next, type);
        made.c = build(m, next, type);
    } else if (opt_operand_count(made.operation) == 2) {
        bool has_count =
            made.operation == IR_ROTATE || (made.operation >= IR_SHL && made.operation <= IR_SAR);
        made.b = build(m, next, has_count ? IR_I32 : first);
    }
    if (ir_is_test(made.operation))
        made.type = IR_I32;
    else if (made.operation < IR_SEXT || made.operation == IR_ROTATE)
        made.type = first;
    return simplify_add(m->s, made);
}

static IrValue build_result(Match *m, const uint64_t *result) {
    return opt_may_rewrite(m->s->o) ? build(m, &result, m->root->type) : IR_NO_VALUE;
}

// ---- What conditions may ask

static const IrInstruction *bound_to(const Match *m, unsigned node) {
    return ssa_at(m->ssa, m->bound.values[node - NODE_X]);
}

static const Bounds *bounds_of(Match *m, unsigned node) {
    if (m->bounded != m->bound.values[node - NODE_X]) {
        m->bounded = m->bound.values[node - NODE_X];
        m->bounds = simplify_bounds(m->s, m->bounded);
    }
    return &m->bounds;
}

static bool fits_type(IrType type, __int128 number) {
    return number == ir_with_sign(type, (uint64_t)number);
}

static double real_value(const IrInstruction *constant) {
    int64_t bits = ir_constant_bits(constant);
    double number;
    float single;
    memcpy(&number, &bits, sizeof number);
    memcpy(&single, &constant->a, sizeof single);
    return constant->type == IR_F32 ? single : number;
}

static uint64_t real_bits(IrType type, double number) {
    float single = (float)number;
    uint64_t bits = 0;
    memcpy(&bits, type == IR_F32 ? (void *)&single : &number, ir_types[type].size);
    return bits;
}

// A power of two, which is normal even as a float, and so is its inverse.
static bool has_exact_inverse(double number) {
    double size = number < 0 ? -number : number;
    return real_bits(IR_F64, number) << 12 == 0 && size >= 0x1p-126 && size <= 0x1p126;
}

// Whether truncating a value would do away with an extension not far inside it.
static bool has_extension(const Ssa *ssa, const IrInstruction *value, unsigned depth) {
    if (value->operation >= IR_ADD && value->operation <= IR_MUL)
        return depth != 0 && value->uses <= 1 &&
               (has_extension(ssa, ssa_at(ssa, value->a), depth - 1) ||
                has_extension(ssa, ssa_at(ssa, value->b), depth - 1));
    return value->operation == IR_SEXT || value->operation == IR_ZEXT;
}

#include "opt/rule_words.h"

#define PASTE(first, second) first##second
#define NAME_FOR(line) PASTE(RULE_AT_, line)

enum {
#define RULE(pattern, result) NAME_FOR(__LINE__),
#define RULE_IF(pattern, result, condition) NAME_FOR(__LINE__),
#include "opt/rules.def"
#undef RULE
#undef RULE_IF
    RULE_COUNT
};

const unsigned opt_rule_count = RULE_COUNT;
const Rule opt_rules[] = {
#define RULE(pattern, result) {{pattern}, __LINE__},
#define RULE_IF(pattern, result, condition) {{pattern}, __LINE__},
#include "opt/rules.def"
#undef RULE
#undef RULE_IF
};

// The result of a rule whose pattern has matched, or IR_NO_VALUE if its condition does not hold.
// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): a table
static IrValue apply(Match *m, unsigned rule) {
    const Dialect *dialect = m->s->o->dialect;
    IrType result_type = m->root->type;
    IrType operand_type = ssa_type(m->ssa, m->root->a);
    IrType type = ir_is_comparison(m->root->operation) ? operand_type : result_type;
    uint64_t c = ir_constant_bits(bound_to(m, C));
    uint64_t d = ir_constant_bits(bound_to(m, D));
    uint64_t e = ir_constant_bits(bound_to(m, E));
    uint64_t width = ir_width(type);
    switch (rule) {
#define RULE(pattern, result)                                                                      \
    case NAME_FOR(__LINE__):                                                                       \
        return build_result(m, (const uint64_t[]){result});
#define RULE_IF(pattern, result, condition)                                                        \
    case NAME_FOR(__LINE__):                                                                       \
        return (condition) ? build_result(m, (const uint64_t[]){result}) : IR_NO_VALUE;
#include "opt/rules.def"
#undef RULE
#undef RULE_IF
    default:
        return IR_NO_VALUE;
    }
}

// ---- The index

// Besides the operations, these are told apart among operands.
enum { KIND_MINUS_ONE = NODE_X, KIND_ZERO, KIND_ONE, KIND_COUNT };

// What rules ask of one operand, with a bit for each rule.
typedef struct {
    uint64_t any;
    uint64_t suits[KIND_COUNT];
    uint64_t once;
    uint64_t with_constant; // its own second operand is one
} Side;

typedef struct {
    uint8_t count;
    uint16_t rules[64];
    uint64_t twins; // both operands are the same
    Side sides[2];
} RulesOf;

struct RuleIndex {
    RulesOf *of[IR_OPERATION_COUNT];
};

static const int16_t *skip_marks(const int16_t *node) {
    while (*node == NODE_ONCE || *node == NODE_PROMISE)
        node += 1 + (*node == NODE_PROMISE);
    return node;
}

static const int16_t *skip_tree(const int16_t *node) {
    for (unsigned left = 1; left != 0; left--) {
        node = skip_marks(node);
        if (*node < NODE_X || *node >= NODE_FIRST_FAMILY)
            left += opt_operand_count(opt_rule_family(*node).first);
        node += 1 + (*node == NODE_NUMBER);
    }
    return node;
}

static void index_operand(Side *side, uint64_t bit, const int16_t *tree) {
    side->once |= *tree == NODE_ONCE ? bit : 0;
    tree = skip_marks(tree);
    if (*tree >= NODE_X && *tree <= NODE_W) {
        side->any |= bit;
    } else if (*tree == NODE_NUMBER) {
        assert(tree[1] >= -1 && tree[1] <= 1);
        side->suits[KIND_ZERO + tree[1]] |= bit;
    } else if (*tree >= NODE_C && *tree <= NODE_REAL) {
        side->suits[IR_CONSTANT] |= bit;
        for (unsigned kind = KIND_MINUS_ONE; kind < KIND_COUNT; kind++)
            side->suits[kind] |= bit;
    } else {
        Family family = opt_rule_family(*tree);
        for (unsigned operation = family.first; operation <= family.last; operation++)
            side->suits[operation] |= bit;
        unsigned second = opt_operand_count(family.first) > 1 ? *skip_tree(tree + 1) : NODE_X;
        side->with_constant |= second >= NODE_C && second <= NODE_NUMBER ? bit : 0;
    }
}

static COLD RulesOf *index_rules(Heap *heap, IrOperation operation) {
    RulesOf *rules = heap_take(heap, sizeof *rules, 64);
    for (unsigned rule = 0; rule < RULE_COUNT; rule++) {
        const int16_t *root = skip_marks(opt_rules[rule].pattern);
        Family family = opt_rule_family(*root);
        if (operation < family.first || operation > family.last)
            continue;
        assert(rules->count < COUNT_OF(rules->rules));
        uint64_t bit = (uint64_t)1 << rules->count;
        const int16_t *second =
            opt_operand_count(operation) > 1 ? skip_tree(root + 1) : &(const int16_t){NODE_W};
        index_operand(&rules->sides[0], bit, root + 1);
        index_operand(&rules->sides[1], bit, second);
        rules->twins |= root[1] == NODE_X && *second == NODE_X ? bit : 0;
        rules->rules[rules->count++] = rule;
    }
    return rules;
}

static ALWAYS_INLINE uint64_t suited(const Ssa *ssa, const Side *side, IrValue value) {
    const IrInstruction *operand = ssa_at(ssa, value);
    if (operand->operation == IR_CONSTANT) {
        uint64_t from_minus_one = (uint64_t)ir_constant_bits(operand) + 1;
        return side->any |
               side->suits[from_minus_one <= 2 ? KIND_MINUS_ONE + from_minus_one : IR_CONSTANT];
    }
    uint64_t rules = side->suits[operand->operation];
    if (operand->uses > 1)
        rules &= ~side->once;
    if (rules & side->with_constant && ssa_at(ssa, operand->b)->operation != IR_CONSTANT)
        rules &= ~side->with_constant;
    return rules | side->any;
}

static ALWAYS_INLINE uint64_t candidates(const Ssa *ssa, const RulesOf *rules, IrValue a,
                                         IrValue b) {
    return suited(ssa, &rules->sides[0], a) & suited(ssa, &rules->sides[1], b) &
           (a == b ? UINT64_MAX : ~rules->twins);
}

static IrValue try_rule(Match *m, unsigned rule) {
    unsigned choices = 0;
    for (m->swaps = 0; m->swaps >> choices == 0; m->swaps++) {
        m->bound = (Bindings){.promises = IR_PROMISES};
        m->next = opt_rules[rule].pattern;
        m->choices = 0;
        IrValue result = match(m, m->s->here) ? apply(m, rule) : IR_NO_VALUE;
        if (result != IR_NO_VALUE) {
            if (UNLIKELY(m->s->o->rule_counts))
                m->s->o->rule_counts[rule]++;
            return result;
        }
        choices = MAX(choices, m->choices);
    }
    return IR_NO_VALUE;
}

IrValue simplify_by_rules(Simplifier *s) {
    Optimizer *o = s->o;
    const IrInstruction *root = ssa_at(s->ssa, s->here);
    if (UNLIKELY(!o->rules))
        o->rules = heap_take(o->scratch->heap, sizeof *o->rules, 64);
    RulesOf **rules = &o->rules->of[root->operation];
    if (UNLIKELY(!*rules))
        *rules = index_rules(o->scratch->heap, root->operation);
    uint64_t left = candidates(s->ssa, *rules, root->a, root->b);
    if (ir_operations[root->operation].traits & IR_COMMUTES &&
        ssa_at(s->ssa, root->b)->operation != IR_CONSTANT)
        left |= candidates(s->ssa, *rules, root->b, root->a);
    Match m;
    m.s = s;
    m.ssa = s->ssa;
    m.root = root;
    m.bounded = IR_NO_VALUE;
    for (; left != 0; left &= left - 1) {
        IrValue result = try_rule(&m, (*rules)->rules[__builtin_ctzll(left)]);
        if (result != IR_NO_VALUE)
            return result;
    }
    return IR_NO_VALUE;
}
