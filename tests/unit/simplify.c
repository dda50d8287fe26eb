// Simplifying keeps what an expression means. Instances of each rule's pattern, and random trees,
// are evaluated before and after on edge cases and random operands, at each width.
#include "opt/fold.h"
#include "opt/rule.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

enum { PARAMETERS = 3, INPUTS = 12 };

typedef struct {
    uint64_t seed;
    Heap *heap;
    Arena arena;
    Arena scratch;
    IrSymbols symbols;
    Dialect dialect;
    Ssa ssa;
    Optimizer o;
    IrValue end;
    IrValue variables[NODE_REAL - NODE_X + 1];
    uint8_t operations[NODE_END - NODE_FIRST_FAMILY];
    uint64_t last_number;
    bool is_ill_typed;
} Trial;

static uint64_t below(Trial *t, uint64_t limit) {
    t->seed = t->seed * 6364136223846793005 + 1442695040888963407;
    uint64_t mixed = (t->seed ^ t->seed >> 32) * 0x9e3779b97f4a7c15;
    return (mixed ^ mixed >> 29) % limit;
}

static uint64_t any_number(Trial *t, IrType type) {
    uint64_t width = ir_width(type);
    uint64_t bit = (uint64_t)1 << below(t, width);
    uint64_t last = t->last_number;
    uint64_t choices[] = {below(t, 4),
                          below(t, width),
                          -below(t, 4),
                          bit,
                          bit - 1,
                          -bit,
                          last,
                          width - last,
                          last + 1,
                          last - 1,
                          ~last,
                          (uint64_t)1 << last % 64,
                          width - 1,
                          8 * below(t, 8),
                          below(t, UINT64_MAX),
                          below(t, bit),
                          ir_all_ones(type) / 2 + below(t, 2)};
    return t->last_number = choices[below(t, COUNT_OF(choices))];
}

static IrValue any_constant(Trial *t, IrType type) {
    static const double reals[] = {0, -0.0, 1, 2, -2, 0.5, 3, 0.1, 1e10, -7.25};
    if (ir_is_integer(type))
        return ssa_integer(&t->ssa, type, (int64_t)any_number(t, type));
    double number = reals[below(t, COUNT_OF(reals))];
    float single = (float)number;
    uint64_t bits = 0;
    memcpy(&bits, type == IR_F32 ? (void *)&single : &number, ir_types[type].size);
    return ssa_constant(&t->ssa, type, bits, 0);
}

static IrType integer_between(Trial *t, int least, int most) {
    t->is_ill_typed |= least > most;
    return least > most ? IR_I32 : least + below(t, most - least + 1);
}

static IrValue add(Trial *t, IrOperation operation, IrType type, IrValue a, IrValue b) {
    return ssa_insert(&t->ssa, t->end, operation, type, a, b, 0);
}

// A parameter, of which something may be known.
static IrValue any_leaf(Trial *t, IrType type) {
    IrValue value = ssa_insert(&t->ssa, t->end, IR_PARAMETER, type, below(t, PARAMETERS), 0, 0);
    if (!ir_is_integer(type) || below(t, 2))
        return value;
    static const IrOperation narrowing[] = {IR_AND, IR_SHR, IR_UREM, IR_SLT, IR_UADD_OVERFLOWS};
    IrOperation operation = narrowing[below(t, type == IR_I32 ? 5 : type == IR_I64 ? 3 : 2)];
    return add(t, operation, type, value, any_constant(t, type));
}

// The type of the first operand, for a result of `type`.
static IrType operand_type(Trial *t, IrOperation operation, IrType type) {
    bool is_float = !ir_is_integer(type);
    switch (operation) {
    case IR_EQ ... IR_ULE:
        t->is_ill_typed |= type != IR_I32;
        return integer_between(t, IR_I8, IR_I64);
    case IR_FEQ ... IR_UNORDERED:
        t->is_ill_typed |= type != IR_I32;
        return IR_F32 + below(t, 2);
    case IR_SEXT:
    case IR_ZEXT:
        return integer_between(t, IR_I8, is_float ? 0 : type - 1);
    case IR_TRUNCATE:
        return integer_between(t, type + 1, IR_I64);
    case IR_SELECT:
        return IR_I32;
    case IR_BITCAST:
        t->is_ill_typed |= type < IR_I32;
        return is_float ? type - IR_F32 + IR_I32 : type == IR_I64 ? IR_F64 : IR_F32;
    case IR_SIGNED_TO_FLOAT:
    case IR_UNSIGNED_TO_FLOAT:
        t->is_ill_typed |= !is_float;
        return integer_between(t, IR_I32, IR_I64);
    case IR_FLOAT_TO_FLOAT:
        t->is_ill_typed |= !is_float;
        return type == IR_F32 ? IR_F64 : IR_F32;
    case IR_FADD ... IR_FDIV:
    case IR_FNEG ... IR_SQRT:
        t->is_ill_typed |= !is_float;
        return type;
    default:
        t->is_ill_typed |= is_float || (operation == IR_BSWAP && type == IR_I8) ||
                           (operation >= IR_SDIV && operation <= IR_UREM && type < IR_I32);
        return type;
    }
}

static IrValue instantiate(Trial *t, const int16_t **next, IrType type) {
    unsigned node = *(*next)++;
    if (t->is_ill_typed)
        return IR_NO_VALUE;
    if (node == NODE_ONCE)
        return instantiate(t, next, type);
    if (node == NODE_PROMISE) {
        unsigned notes = *(*next)++;
        IrValue value = instantiate(t, next, type);
        ssa_at(&t->ssa, value)->notes |= value ? notes : 0;
        return value;
    }
    if (node >= NODE_C && node <= NODE_NUMBER)
        t->is_ill_typed |= ir_is_integer(type) == (node == NODE_REAL);
    if (node == NODE_NUMBER)
        return ssa_integer(&t->ssa, type, *(*next)++);
    if (node >= NODE_X && node <= NODE_REAL) {
        IrValue *bound = &t->variables[node - NODE_X];
        if (*bound == IR_NO_VALUE)
            *bound = node >= NODE_C ? any_constant(t, type) : any_leaf(t, type);
        t->is_ill_typed |= ssa_type(&t->ssa, *bound) != type;
        return *bound;
    }
    if (node >= NODE_FIRST_FAMILY) {
        Family family = opt_rule_family(node);
        uint8_t *chosen = &t->operations[node - NODE_FIRST_FAMILY];
        node = *chosen =
            *chosen ? *chosen : family.first + below(t, family.last - family.first + 1);
    }
    IrType from = operand_type(t, node, type);
    IrValue operands[3] = {0};
    for (unsigned i = 0; i < opt_operand_count(node); i++)
        operands[i] = instantiate(t, next, node == IR_SELECT && i != 0 ? type : from);
    if (t->is_ill_typed)
        return IR_NO_VALUE;
    IrValue value = ssa_insert(&t->ssa, t->end, node, type, operands[0], operands[1], operands[2]);
    if ((node == IR_ADD || node == IR_SUB || node == IR_MUL || node == IR_SHL || node == IR_NEG) &&
        below(t, 2))
        ssa_at(&t->ssa, value)->notes = IR_NO_SIGNED_WRAP;
    return value;
}

// ---- Evaluating

static bool breaks_promise(const Ssa *ssa, const IrInstruction *instruction, IrValue result) {
    __int128 a = ir_constant_bits(ssa_at(ssa, instruction->a));
    __int128 b = ir_constant_bits(ssa_at(ssa, instruction->b));
    __int128 got = ir_constant_bits(ssa_at(ssa, result));
    IrOperation operation = instruction->operation;
    if (operation == IR_SHL || operation == IR_SAR)
        b = (__int128)1 << b;
    if (instruction->notes & IR_EXACT)
        return got * b != a;
    return instruction->notes & IR_NO_SIGNED_WRAP && got != (operation == IR_ADD   ? a + b
                                                             : operation == IR_SUB ? a - b
                                                             : operation == IR_NEG ? -a
                                                                                   : a * b);
}

// A constant, or IR_NO_VALUE if the value may be any.
static IrValue evaluate(Trial *t, IrValue value, uint64_t seed) {
    IrInstruction copy = *ssa_at(&t->ssa, value = ssa_resolve(&t->ssa, value));
    if (value == IR_NO_VALUE || copy.operation == IR_CONSTANT)
        return value;
    if (copy.operation == IR_PARAMETER) {
        t->seed = seed + copy.a * below(&(Trial){.seed = seed}, 4);
        t->last_number = seed >> 58;
        return any_constant(t, copy.type);
    }
    IrValue *operands[] = {&copy.a, &copy.b, &copy.c};
    for (unsigned i = 0; i < COUNT_OF(operands); i++)
        *operands[i] = evaluate(t, *operands[i], seed);
    int64_t divisor;
    if (copy.operation == IR_SDIV && ssa_is_constant(&t->ssa, copy.b, &divisor) && divisor == -1)
        copy = (IrInstruction){IR_NEG, copy.type, IR_NO_SIGNED_WRAP, .a = copy.a};
    IrValue result = opt_fold(&t->o, &copy);
    return result && breaks_promise(&t->ssa, &copy, result) ? IR_NO_VALUE : result;
}

// Makes an instance of a pattern, unless the types that are drawn do not suit it, and checks it.
static void check(Trial *t, const int16_t *pattern, int line) {
    static const IrType types[] = {IR_I8, IR_I16, IR_I32, IR_I32, IR_I64, IR_I64, IR_F32, IR_F64};
    Ssa *ssa = &t->ssa;
    ssa_clear(ssa);
    ssa_reserve(ssa, 0);
    t->end = ssa_create(ssa, (IrInstruction){.operation = IR_RETURN});
    ssa_move_to_end(ssa, t->end, ssa_add_block(ssa));
    memset(t->variables, 0, sizeof t->variables);
    memset(t->operations, 0, sizeof t->operations);
    t->is_ill_typed = false;
    IrType type = types[below(t, COUNT_OF(types))];
    IrValue root = ssa_at(ssa, t->end)->a = instantiate(t, &pattern, type);
    if (t->is_ill_typed)
        return;
    ssa_tidy(ssa);
    uint64_t seed = t->seed;
    IrValue expected[INPUTS];
    for (unsigned i = 0; i < INPUTS; i++)
        expected[i] = evaluate(t, root, seed * (2 * i + 1));
    (seed >> 63 ? opt_simplify : opt_simplify_late)(&t->o);
    arena_reset(&t->scratch);
    for (unsigned i = 0; i < INPUTS; i++)
        if (expected[i] != IR_NO_VALUE && evaluate(t, root, seed * (2 * i + 1)) != expected[i]) {
            int64_t c = ir_constant_bits(ssa_at(ssa, t->variables[NODE_C - NODE_X]));
            int64_t d = ir_constant_bits(ssa_at(ssa, t->variables[NODE_D - NODE_X]));
            fail_msg("line %d, %s, c = %ld, d = %ld", line, ir_types[type].name, c, d);
        }
    t->seed = seed;
}

// ---- The tests

static void every_rule_applies_and_is_right(void **state) {
    Trial *t = *state;
    unsigned unused = 0;
    for (unsigned rule = 0; rule < opt_rule_count; rule++) {
        uint32_t *count = &t->o.rule_counts[rule];
        uint32_t enough = *count + 40;
        for (unsigned i = 0; i < (*count ? 2000 : 100000) && *count < enough; i++)
            check(t, opt_rules[rule].pattern, opt_rules[rule].line);
        if (*count == 0)
            print_error("the rule on line %d never applies\n", opt_rules[rule].line);
        unused += *count == 0;
    }
    assert_int_equal(unused, 0);
}

static int16_t *any_tree(Trial *t, int16_t *next, unsigned depth) {
    static const int16_t nodes[] = {NODE_RING, IR_ADD,  IR_SUB, IR_AND,    IR_AND,      IR_OR,
                                    IR_XOR,    IR_SHL,  IR_SHR, IR_SAR,    IR_SDIV,     IR_UDIV,
                                    IR_SREM,   IR_UREM, IR_NEG, IR_SELECT, NODE_EXTEND, IR_TRUNCATE,
                                    IR_ROTATE, IR_NOT,  IR_SLT, IR_UGT,    NODE_COMPARE};
    if (depth == 0) {
        *next = (int16_t)(NODE_X + below(t, 2));
        return next + 1;
    }
    int16_t node = *next++ = nodes[below(t, COUNT_OF(nodes))];
    next = any_tree(t, next, depth - 1);
    for (unsigned i = 1; i < opt_operand_count(opt_rule_family(node).first); i++)
        if (below(t, 3))
            *next++ = (int16_t)(NODE_C + below(t, 3));
        else
            next = any_tree(t, next, below(t, depth));
    return next;
}

static void random_trees_keep_their_values(void **state) {
    int16_t tree[256];
    for (unsigned i = 0; i < 40000; i++) {
        any_tree(*state, tree, 1 + i % 4);
        check(*state, tree, 0);
    }
}

static void idioms_keep_their_values(void **state) {
    static const Rule idioms[] = {
        {{NODE_BITWISE, IR_SLT, NODE_X, NODE_C, NODE_COMPARE, NODE_X, NODE_D}, __LINE__},
        {{NODE_BITWISE, IR_UGT, IR_ADD, NODE_X, NODE_E, NODE_C, NODE_COMPARE, NODE_X, NODE_D},
         __LINE__},
        {{NODE_BITWISE, NODE_EQUALITY, NODE_X, NODE_C, NODE_COMPARE, NODE_X, NODE_D}, __LINE__},
        {{IR_ADD, IR_SREM, NODE_X, NODE_Y, IR_SDIV, NODE_X, NODE_Y}, __LINE__},
        {{IR_ADD, IR_UDIV, NODE_X, NODE_Y, IR_UREM, NODE_X, NODE_Y}, __LINE__},
        {{IR_OR, IR_SHL, NODE_X, NODE_C, IR_SHR, NODE_X, NODE_D}, __LINE__},
        {{IR_OR, IR_SHL, NODE_X, NODE_Y, IR_SHR, NODE_X, IR_SUB, NODE_C, NODE_Y}, __LINE__},
        {{IR_OR, IR_SHL, NODE_X, IR_AND, IR_NEG, NODE_Y, NODE_C, IR_SHR, NODE_X, NODE_Y}, __LINE__},
        {{IR_SDIV, NODE_X, NODE_C}, __LINE__},
        {{IR_UDIV, NODE_X, NODE_C}, __LINE__},
        {{NODE_PROMISE, IR_EXACT, IR_SDIV, NODE_X, NODE_C}, __LINE__},
    };
    for (unsigned i = 0; i < 30000; i++)
        check(*state, idioms[i % COUNT_OF(idioms)].pattern, idioms[i % COUNT_OF(idioms)].line);
}

int main(int count, char **arguments) {
    Trial t = {.seed = count > 1 ? strtoull(arguments[1], NULL, 0) : 1, .heap = heap_create()};
    t.arena.heap = t.scratch.heap = t.heap;
    t.ssa = (Ssa){.function.arena = &t.arena, .symbols = &t.symbols, .scratch = &t.scratch};
    t.dialect.machine = &machine_x86_64;
    t.o = (Optimizer){&t.ssa, &t.scratch, &t.dialect, UINT64_MAX,
                      .rule_counts = NEW_ARRAY(&t.arena, uint32_t, opt_rule_count)};
    const struct CMUnitTest tests[] = {

        cmocka_unit_test_prestate(random_trees_keep_their_values, &t),
        cmocka_unit_test_prestate(idioms_keep_their_values, &t),
        // Last, since some rules apply only to idioms.
        cmocka_unit_test_prestate(every_rule_applies_and_is_right, &t),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    heap_destroy(t.heap);
    return failures;
}
