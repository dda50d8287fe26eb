// Address modes, loads and stores, and thread-local data.
#include "target/aarch64/select.h"

// adrp reaches only so far past a symbol.
enum { LARGEST_SYMBOL_OFFSET = 1 << 20 };

static Virtual begin_place(Selection *s, Virtual result, unsigned opcode, Operand memory) {
    result = select_or_new(s, result, IR_I64);
    select_begin(s, opcode, 8);
    select_add_result(s, result, A64_FIELD_D);
    select_add_memory(s, memory);
    return result;
}

Virtual a64_take_address(Selection *s, Virtual result, Operand memory) {
    return begin_place(s, result, TUNED_ADDRESS, memory);
}

// A recipe for the page or the address of anchored memory. Users share it, so that one register may
// serve them all.
static Virtual shared_recipe(Selection *s, unsigned opcode, Operand memory) {
    Virtual *recent =
        &s->recent[(memory.anchor * 5 + opcode + (uint64_t)memory.value / 4) % COUNT_OF(s->recent)];
    MirInstruction *recipe = &s->mir->instructions.items[s->mir->virtuals.items[*recent].recipe];
    const Details *details = details_of(recipe);
    if (recipe->opcode != opcode || details->anchor != memory.anchor ||
        details->anchor_kind != memory.anchor_kind || details->displacement != memory.value) {
        *recent = begin_place(s, NO_VIRTUAL, opcode, memory);
        select_as_recipe(s);
    }
    return *recent;
}

static Operand at_register(Virtual base, int64_t offset) {
    return (Operand){OPERAND_MEMORY, .base = base, .value = offset};
}

static Operand at_anchor(const Selection *s, IrValue base, int64_t offset) {
    AnchorKind kind = select_anchor_for(s, base);
    if (kind == ANCHOR_SLOT && UNLIKELY(s->facts[base].outgoing != 0))
        return anchored(ANCHOR_OUTGOING, 0, offset + s->facts[base].outgoing - 1);
    return anchored(kind, s->code[base].a, offset);
}

static bool is_anchored(const Selection *s, IrValue base, int64_t offset) {
    AnchorKind kind = select_anchor_for(s, base);
    return kind == ANCHOR_SYMBOL ? offset > -LARGEST_SYMBOL_OFFSET && offset < LARGEST_SYMBOL_OFFSET
                                 : kind != ANCHOR_NONE && is_foldable(offset);
}

static bool fits_access(unsigned size, int64_t offset) {
    return a64_at_offset(a64_load(size, true), offset) != A64_NO_ENCODING;
}

// The low bits of an address go into the access if they are a multiple of its size. What lies
// within a symbol's alignment is on the same page as its start.
static Operand at_symbol(Selection *s, IrValue symbol, int64_t offset, unsigned size) {
    Operand memory = at_anchor(s, symbol, offset);
    uint32_t alignment = ir_symbol_facts(s->ssa->symbols, memory.anchor)->alignment;
    bool shares_page = offset >= 0 && offset < MIN(alignment, 4096);
    bool shares_address = !shares_page && s->code[symbol].uses > 1 && fits_access(size, offset) &&
                          ssa_block(s->ssa, s->block)->loop != 0;
    if (size > MAX(alignment, 1) || offset % size != 0 || shares_address)
        return fits_access(size, offset) ? at_register(select_virtual(s, symbol), offset)
                                         : at_register(shared_recipe(s, TUNED_ADDRESS, memory), 0);
    memory.base = shared_recipe(s, TUNED_PAGE, shares_page ? further(memory, -offset) : memory);
    return memory;
}

// ---- Indices

typedef struct {
    IrValue value;
    A64Extension extension;
    bool is_scaled;
} Index;

static Index find_index(const Selection *s, IrValue value, unsigned size) {
    Index index = {value, A64_UXTX, false};
    const IrInstruction *shift = &s->code[select_holder(s, value)];
    int64_t count;
    if (shift->operation == IR_SHL && select_is_immediate(s, shift->b, &count) &&
        count == __builtin_ctz(size) &&
        (shift->type == IR_I64 || select_bits(s, shift->a) + count <= 8 * size_of(shift->type)))
        index = (Index){shift->a, A64_UXTX, true};
    const IrInstruction *extension = &s->code[index.value];
    if (is_extension(extension) && select_type(s, extension->a) == IR_I32 &&
        a64_is_free_extension(s, index.value)) {
        index.value = extension->a;
        index.extension = extension->operation == IR_SEXT ? A64_SXTW : A64_UXTW;
    }
    return index;
}

// There is no room for an offset beside an index, but an anchor can take one in.
static bool split(Selection *s, const IrInstruction *sum, int64_t offset, unsigned size,
                  Operand *memory) {
    bool is_swapped = select_anchor_for(s, sum->b) != ANCHOR_NONE ||
                      (find_index(s, sum->b, size).value == sum->b &&
                       find_index(s, sum->a, size).value != sum->a);
    IrValue base = is_swapped ? sum->b : sum->a;
    Index index = find_index(s, is_swapped ? sum->a : sum->b, size);
    if (offset != 0 && (!is_anchored(s, base, offset) || sum->uses > 2))
        return false;
    *memory = at_register(offset == 0 ? select_virtual(s, base)
                                      : shared_recipe(s, TUNED_ADDRESS, at_anchor(s, base, offset)),
                          0);
    memory->index = select_virtual(s, index.value);
    memory->scale = a64_index_form(index.extension, index.is_scaled);
    return true;
}

Operand a64_address(Selection *s, IrValue address, int32_t offset, unsigned size) {
    int64_t total = offset;
    IrValue base = select_peel(s, address, 0, &total);
    if (is_anchored(s, base, total))
        return select_anchor_for(s, base) == ANCHOR_SYMBOL ? at_symbol(s, base, total, size)
                                                           : at_anchor(s, base, total);
    Operand memory;
    if (select_may_split(s, base) && split(s, &s->code[base], total, size, &memory))
        return memory;
    int64_t moved = total;
    IrValue step = select_after_step(s, base, 0, &moved);
    if (fits_access(size, moved))
        return at_register(select_virtual(s, step), moved);
    if (fits_access(size, offset))
        return at_register(select_virtual(s, address), offset);
    return at_register(select_virtual(s, base), total);
}

Operand a64_block_address(Selection *s, IrValue address) {
    enum { LARGEST_PAIR_OFFSET = 256 };
    int64_t offset = 0;
    IrValue base = select_peel(s, address, 0, &offset);
    if (is_anchored(s, base, offset) && select_anchor_for(s, base) != ANCHOR_SYMBOL)
        return at_anchor(s, base, offset);
    if (offset < -LARGEST_PAIR_OFFSET / 2 || offset > LARGEST_PAIR_OFFSET)
        return at_register(select_virtual(s, address), 0);
    return at_register(select_virtual(s, base), offset);
}

// ---- Loads and stores

static void begin_access(Selection *s, uint32_t word) {
    IrOperation operation = s->code[s->value].operation;
    MirInstruction *access = select_begin(s, TUNED_ACCESS, 0);
    details_of(access)->word = word;
    if (operation == IR_VOLATILE_LOAD || operation == IR_VOLATILE_STORE ||
        operation >= IR_ATOMIC_LOAD)
        access->traits |= TUNED_STAYS_APART;
}

Virtual a64_load_by(Selection *s, Virtual result, uint32_t word, Operand memory) {
    begin_access(s, word);
    select_add_result(s, result, A64_FIELD_D);
    select_add_memory(s, memory);
    return result;
}

Virtual a64_select_load(Selection *s, Virtual result, IrType type, Operand memory) {
    return a64_load_by(s, select_or_new(s, result, type), a64_load(size_of(type), type > IR_I64),
                       memory);
}

void a64_select_store(Selection *s, IrType type, Operand memory, Operand source) {
    Virtual stored = source.kind == OPERAND_IMMEDIATE ? ZERO_VIRTUAL : source.base;
    begin_access(s,
                 a64_store(size_of(type), stored != ZERO_VIRTUAL && select_is_vector(s, stored)));
    a64_add_use(s, stored, A64_FIELD_D);
    select_add_memory(s, memory);
}

void a64_select_read(Selection *s, IrValue value) {
    const IrInstruction *load = &s->code[value];
    Operand memory = a64_address(s, load->a, (int32_t)load->c, size_of(load->type));
    a64_select_load(s, select_virtual(s, value), load->type, memory);
}

// Either kind of register will do for the bits.
void a64_select_write(Selection *s, IrValue value) {
    const IrInstruction *store = &s->code[value];
    const IrInstruction *stored = &s->code[store->b];
    unsigned size = size_of(stored->type);
    if (store->operation == IR_STORE && stored->operation == IR_UNDEFINED)
        return;
    Operand memory = a64_address(s, store->a, (int32_t)store->c, size);
    bool is_zero = is_zero_constant(stored) && size <= 8;
    bool is_cast = is_single_use(s, store->b, IR_BITCAST) && size <= 8;
    a64_select_store(s, stored->type, memory,
                     is_zero ? immediate(0)
                             : pinned(select_virtual(s, is_cast ? stored->a : store->b)));
}

void a64_select_prefetch(Selection *s, IrValue value) {
    enum { L1_KEEP, L1_STREAM, L2_KEEP, L3_KEEP = 4, TO_STORE = 16 };
    static const uint8_t localities[] = {L1_STREAM, L3_KEEP, L2_KEEP, L1_KEEP};
    const IrInstruction *hint = &s->code[value];
    Operand memory = a64_address(s, hint->a, 0, 8);
    begin_access(s, A64_PRFM | localities[hint->b % IR_PREFETCH_TO_WRITE] |
                        (hint->b & IR_PREFETCH_TO_WRITE ? TO_STORE : 0));
    select_newest(s)->traits |= TUNED_STAYS_APART;
    select_add_memory(s, memory);
}

void a64_select_thread_address(Selection *s, IrValue value) {
    const IrInstruction *variable = &s->code[value];
    Virtual result = select_virtual(s, value);
    MirInstruction *instruction = select_begin(s, TUNED_THREAD, 8);
    details_of(instruction)->anchor = variable->a;
    details_of(instruction)->immediate = variable->b;
    if (variable->b >= IR_TLS_INITIAL_EXEC) {
        select_add_result(s, result, A64_FIELD_D);
        return;
    }
    instruction->traits = MIR_NEEDS_FRAME;
    instruction->clobbers = ONLY(A64_LR);
    s->tuned->has_calls = true;
    select_add_fixed(s, result, MIR_DEFINES, A64_X0);
}
