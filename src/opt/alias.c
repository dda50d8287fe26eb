// Places in memory: how an address is taken apart, when two places overlap, and what an instruction
// does to one.
#include "opt/alias_state.h"
#include "opt/fold.h"

enum { MOST_STEPS = 6, LARGEST_SCALE = 1 << 20 };

// ---- Taking addresses apart

static inline const IrInstruction *resolved(const Ssa *ssa, IrValue *value) {
    if (UNLIKELY(ssa_at(ssa, *value)->operation == IR_FORWARD))
        *value = ssa_resolve(ssa, *value);
    return ssa_at(ssa, *value);
}

static inline void advance(Extent *place, int64_t count, int64_t scale) {
    place->offset = wrapping_sum(place->offset, wrapping_product(count, scale));
}

// Whether an instruction adds a constant to its first operand, read as unsigned, without wrapping.
static bool adds_exactly(const Aliasing *aliasing, const IrInstruction *sum, int64_t *number) {
    if ((sum->operation != IR_ADD && sum->operation != IR_OR) ||
        !ssa_is_constant(aliasing->ssa, sum->b, number))
        return false;
    Bounds bounds = opt_range(aliasing->o, NULL, sum->a);
    if (*number < 0)
        return sum->operation == IR_ADD && bounds.least >= -(uint64_t)*number;
    return (bounds.bits & *number) == 0 ||
           (sum->operation == IR_ADD && bounds.most <= ir_all_ones(sum->type) - *number);
}

static void reduce_unsigned_index(const Aliasing *aliasing, Extent *place) {
    const IrInstruction *index = resolved(aliasing->ssa, &place->index);
    int64_t number;
    if (adds_exactly(aliasing, index, &number)) {
        advance(place, number, place->scale);
        place->index = ssa_resolve(aliasing->ssa, index->a);
    }
    place->scale += INDEX_UNSIGNED;
}

// Moves constant terms and factors out of the index. Below an extension they must not wrap.
static void reduce_index(const Aliasing *aliasing, Extent *place) {
    const Ssa *ssa = aliasing->ssa;
    for (unsigned step = 0; step < MOST_STEPS; step++) {
        const IrInstruction *index = resolved(ssa, &place->index);
        int64_t number;
        if (index->operation == IR_SEXT) {
            place->index = index->a;
            continue;
        }
        if (index->operation == IR_ZEXT) {
            place->index = index->a;
            reduce_unsigned_index(aliasing, place);
            return;
        }
        if (index->operation == IR_OR && adds_exactly(aliasing, index, &number)) {
            advance(place, number, place->scale);
            place->index = index->a;
            continue;
        }
        if (index->operation < IR_ADD || index->operation > IR_SHL ||
            !ssa_is_constant(ssa, index->b, &number) ||
            (index->type != IR_POINTER && !(index->notes & IR_NO_SIGNED_WRAP)))
            return;
        if (index->operation == IR_SHL && number >= 0 && number < 31)
            number = INT64_C(1) << number;
        else if (index->operation == IR_SHL)
            return;
        if (index->operation == IR_ADD || index->operation == IR_SUB)
            advance(place, number, index->operation == IR_ADD ? place->scale : -place->scale);
        else if ((index->operation == IR_MUL || index->operation == IR_SHL) && number > 0 &&
                 number <= LARGEST_SCALE / place->scale)
            place->scale *= (int32_t)number;
        else
            return;
        place->index = index->a;
    }
    resolved(ssa, &place->index);
}

Extent alias_place_at(const Aliasing *aliasing, IrValue address, int64_t offset, uint64_t size,
                      uint32_t access) {
    const Ssa *ssa = aliasing->ssa;
    Extent place = {address, .offset = offset, .size = MIN(size, SIZE_UNKNOWN),
                    .object = alias_object(aliasing, address), .access = access};
    const IrInstruction *sum = resolved(ssa, &place.base);
    for (unsigned step = 0; sum->operation == IR_ADD && step < MOST_STEPS; step++) {
        int64_t number;
        if (ssa_is_constant(ssa, sum->b, &number)) {
            advance(&place, number, 1);
        } else if (place.index == IR_NO_VALUE) {
            place.index = sum->b;
            place.scale = 1;
            reduce_index(aliasing, &place);
        } else {
            break;
        }
        place.base = sum->a;
        sum = resolved(ssa, &place.base);
    }
    return place;
}

Extent alias_place(const Aliasing *aliasing, IrValue instruction) {
    const Ssa *ssa = aliasing->ssa;
    const IrInstruction *access = ssa_at(ssa, instruction);
    uint32_t tag = ssa_links(ssa, instruction)->access;
    if (access->operation == IR_COPY || access->operation == IR_ZERO)
        return alias_place_at(aliasing, access->a, 0, ir_block_size(&ssa->function, access), tag);
    IrType type = ssa_accessed_type(ssa, instruction);
    return alias_place_at(aliasing, access->a, (int32_t)access->c, ir_stored_size(type), tag);
}

Extent alias_source(const Aliasing *aliasing, IrValue copy) {
    const Ssa *ssa = aliasing->ssa;
    const IrInstruction *instruction = ssa_at(ssa, copy);
    return alias_place_at(aliasing, instruction->b, 0, ir_block_size(&ssa->function, instruction),
                          ssa_links(ssa, copy)->access);
}

// ---- Objects

// From the least that is known to the most.
typedef enum {
    FROM_ANYWHERE,
    FROM_PARAMETER,
    FROM_SYMBOL,
    FROM_PRIVATE_SYMBOL,
    FROM_RESTRICTED, // parameter
    FROM_ALLOCATION,
    FROM_FRAME,
} Provenance;

static inline Provenance provenance_of(const Ssa *ssa, IrValue object) {
    const IrInstruction *source = ssa_at(ssa, object);
    switch (source->operation) {
    case IR_SLOT_ADDRESS:
    case IR_ALLOCA:
        return FROM_FRAME;
    case IR_SYMBOL_ADDRESS:
        return ir_symbol_facts(ssa->symbols, source->a)->is_private ? FROM_PRIVATE_SYMBOL
                                                                    : FROM_SYMBOL;
    case IR_PARAMETER:
        return ssa->function.parameters.items[source->a].is_restricted ? FROM_RESTRICTED
                                                                       : FROM_PARAMETER;
    case IR_CALL:
        return ssa_call_of(ssa, source)->flags & IR_CALL_ALLOCATES ? FROM_ALLOCATION
                                                                   : FROM_ANYWHERE;
    default:
        return FROM_ANYWHERE;
    }
}

static const IrSymbolFacts *facts_of(const Ssa *ssa, IrValue symbol) {
    return ir_symbol_facts(ssa->symbols, ssa_at(ssa, symbol)->a);
}

// For two objects that are different values.
static bool may_be_one_object(const Aliasing *aliasing, IrValue a, IrValue b) {
    const Ssa *ssa = aliasing->ssa;
    Provenance first = provenance_of(ssa, a);
    Provenance second = provenance_of(ssa, b);
    Provenance least = MIN(first, second);
    if (MAX(first, second) >= FROM_PRIVATE_SYMBOL) {
        IrValue known = first > second ? a : b;
        // A phi that is newer than the analysis may have been made of anything.
        return least == FROM_ANYWHERE && (alias_marks(aliasing, known) & OBJECT_ESCAPES ||
                                          MAX(a, b) >= aliasing->value_count);
    }
    return least != FROM_SYMBOL ||
           !(facts_of(ssa, a)->is_distinct || facts_of(ssa, b)->is_distinct);
}

static bool is_too_small(const Ssa *ssa, IrValue object, const Extent *place) {
    const IrInstruction *source = ssa_at(ssa, object);
    return source->operation == IR_SLOT_ADDRESS && place->size != SIZE_UNKNOWN &&
           ssa->function.slots.items[source->a].size < place->size;
}

// Splits a narrow index into a value and a constant, whose sum may wrap.
static IrValue term_of(const Ssa *ssa, IrValue index, int64_t *number) {
    const IrInstruction *sum = ssa_at(ssa, index);
    if (sum->operation == IR_ADD && ssa_is_constant(ssa, sum->b, number))
        return sum->a;
    *number = 0;
    return index;
}

// Whether the places are in two elements of one array: `i + 1` is not `i`, even if it wraps.
static bool are_other_elements(const Ssa *ssa, const Extent *a, const Extent *b) {
    int64_t first;
    int64_t second;
    return a->base == b->base && a->index && a->scale == b->scale && a->offset == b->offset &&
           MAX(a->size, b->size) <= (uint32_t)a->scale % INDEX_UNSIGNED &&
           ssa_type(ssa, a->index) < IR_POINTER &&
           term_of(ssa, a->index, &first) == term_of(ssa, b->index, &second) && first != second;
}

// What is plainly one object is taken at its word whatever the types, unless both accesses name
// members of the same struct.
bool alias_may_overlap(const Aliasing *aliasing, const Extent *a, const Extent *b) {
    if (alias_is_comparable(a, b))
        return (uint64_t)b->offset - a->offset < a->size ||
               (uint64_t)a->offset - b->offset < b->size;
    if (are_other_elements(aliasing->ssa, a, b))
        return false;
    if (a->object == b->object)
        return access_record(a->access) != access_record(b->access) ||
               access_record(a->access) == 0 || access_may_overlap(a->access, b->access);
    return access_may_overlap(a->access, b->access) &&
           may_be_one_object(aliasing, a->object, b->object) &&
           !is_too_small(aliasing->ssa, a->object, b) && !is_too_small(aliasing->ssa, b->object, a);
}

bool alias_is_constant(const Aliasing *aliasing, const Extent *place) {
    return ssa_at(aliasing->ssa, place->object)->operation == IR_SYMBOL_ADDRESS &&
           facts_of(aliasing->ssa, place->object)->is_read_only;
}

// Whether only this function's own instructions can tell where the place is.
static bool is_hidden(const Aliasing *aliasing, const Extent *place) {
    return provenance_of(aliasing->ssa, place->object) >= FROM_ALLOCATION &&
           !(alias_marks(aliasing, place->object) & OBJECT_ESCAPES);
}

bool alias_is_local(const Aliasing *aliasing, const Extent *place) {
    return is_hidden(aliasing, place) && !(alias_marks(aliasing, place->object) & OBJECT_IS_LENT);
}

bool alias_is_safe_to_load(const Ssa *ssa, const Extent *place) {
    const IrInstruction *base = ssa_at(ssa, place->base);
    uint64_t size = 0;
    if (base->operation == IR_SLOT_ADDRESS)
        size = ssa->function.slots.items[base->a].size;
    else if (base->operation == IR_SYMBOL_ADDRESS && facts_of(ssa, place->base)->is_not_null)
        size = facts_of(ssa, place->base)->size;
    return place->index == IR_NO_VALUE && place->size != SIZE_UNKNOWN && place->size <= size &&
           (uint64_t)place->offset <= size - place->size;
}

bool alias_prolong(const Aliasing *aliasing, const Extent *place) {
    Ssa *ssa = aliasing->ssa;
    const IrInstruction *object = ssa_at(ssa, place->object);
    if (object->operation == IR_SLOT_ADDRESS)
        ssa->function.slots.items[object->a].scope = 0;
    return provenance_of(ssa, place->object) != FROM_ANYWHERE && object->operation != IR_ALLOCA;
}

// ---- Instructions

enum { READS = 1, WRITES = 2 };

static const uint8_t effects[IR_OPERATION_COUNT] = {
    [IR_LOAD] = READS,
    [IR_VOLATILE_LOAD] = READS,
    [IR_STORE] = WRITES,
    [IR_VOLATILE_STORE] = WRITES,
    [IR_COPY] = READS | WRITES,
    [IR_ZERO] = WRITES,
    [IR_INTRINSIC] = READS,
    [IR_INTRINSIC_EFFECT] = READS | WRITES,
    [IR_RETURN] = READS,
    [IR_TRAP] = READS,
    [IR_CALL] = READS | WRITES,
    [IR_ASM] = READS | WRITES,
    [IR_ALLOCA] = WRITES,
    [IR_STACK_RESTORE] = WRITES,
    [IR_VA_START] = WRITES,
    [IR_VA_ARG] = READS | WRITES,
    [IR_ATOMIC_LOAD... IR_FENCE] = READS | WRITES,
};

bool alias_writes_memory(const Ssa *ssa, IrValue instruction) {
    const IrInstruction *writer = ssa_at(ssa, instruction);
    return effects[writer->operation] & WRITES && ssa_has_effect(ssa, writer);
}

bool alias_reads_memory(const Ssa *ssa, IrValue instruction) {
    const IrInstruction *reader = ssa_at(ssa, instruction);
    if (reader->operation != IR_INTRINSIC)
        return effects[reader->operation] & READS;
    const IrIntrinsic *request = &ssa->function.intrinsics.items[reader->a];
    return memchr(request->is_address, true, request->value_count) != NULL;
}

static bool may_be_at(const Aliasing *aliasing, IrValue address, uint64_t size,
                      const Extent *place) {
    Extent other = alias_place_at(aliasing, address, 0, size, 0);
    return alias_may_overlap(aliasing, &other, place);
}

static bool is_lent_to_write(const Aliasing *aliasing, const IrCall *call, const Extent *place) {
    const IrPassed *arguments = ir_arguments(&aliasing->ssa->function, call);
    if (!(alias_marks(aliasing, place->object) & OBJECT_IS_LENT))
        return false;
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (arguments[i].loan == IR_LENT &&
            may_be_at(aliasing, arguments[i].value, SIZE_UNKNOWN, place))
            return true;
    return false;
}

static bool call_may_write(const Aliasing *aliasing, const IrInstruction *instruction,
                           const Extent *place) {
    const Ssa *ssa = aliasing->ssa;
    const IrCall *call = ssa_call_of(ssa, instruction);
    if (instruction->c && may_be_at(aliasing, instruction->c, call->result.shape->size, place))
        return true;
    if (call->flags & (IR_CALL_PURE | IR_CALL_WRITES_NOTHING))
        return false;
    LibraryEffect effect = alias_library_effect(aliasing, instruction);
    if (!effect.is_known)
        return !is_hidden(aliasing, place) || is_lent_to_write(aliasing, call, place);
    if (effect.sets_errno)
        return provenance_of(ssa, place->object) <= FROM_PARAMETER &&
               access_may_overlap(place->access, ACCESS_INT);
    return effect.writes_first &&
           may_be_at(aliasing, ir_arguments(&ssa->function, call)[0].value, SIZE_UNKNOWN, place);
}

static bool call_may_read(const Aliasing *aliasing, const IrInstruction *instruction,
                          const Extent *place) {
    const IrCall *call = ssa_call_of(aliasing->ssa, instruction);
    const IrPassed *arguments = ir_arguments(&aliasing->ssa->function, call);
    LibraryEffect effect = alias_library_effect(aliasing, instruction);
    bool follows_pointers = !(call->flags & IR_CALL_READS_NOTHING);
    if (!effect.is_known && follows_pointers && !is_hidden(aliasing, place))
        return true;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const IrShape *shape = arguments[i].shape;
        if ((shape || (effect.is_known ? effect.reads >> i & 1 : follows_pointers)) &&
            may_be_at(aliasing, arguments[i].value, shape ? shape->size : SIZE_UNKNOWN, place))
            return true;
    }
    return false;
}

static bool clobbers_memory(const IrAsm *statement) {
    for (uint32_t i = 0; i < statement->clobber_count; i++)
        if (str_equal(statement->clobbers[i], STR("memory")))
            return true;
    return statement->is_basic || statement->operand_count == 0;
}

// With no memory clobber, assembly touches only the objects that its operands lie in.
static bool assembly_may_touch(const Aliasing *aliasing, const IrInstruction *instruction,
                               const Extent *place, unsigned effect) {
    const IrAsm *statement = &aliasing->ssa->function.asms.items[instruction->b];
    uint32_t count = effect == WRITES ? statement->output_count : statement->operand_count;
    for (uint32_t i = 0; i < count; i++)
        if (statement->operands[i].is_address &&
            may_be_at(aliasing, statement->operands[i].value, SIZE_UNKNOWN, place))
            return true;
    return clobbers_memory(statement) && !is_hidden(aliasing, place);
}

static bool intrinsic_may_read(const Aliasing *aliasing, const IrInstruction *instruction,
                               const Extent *place) {
    const IrIntrinsic *request = &aliasing->ssa->function.intrinsics.items[instruction->a];
    for (unsigned i = 0; i < request->value_count; i++)
        if (request->is_address[i] && may_be_at(aliasing, request->values[i], SIZE_UNKNOWN, place))
            return true;
    return false;
}

bool alias_may_write(const Aliasing *aliasing, IrValue instruction, const Extent *place) {
    const IrInstruction *writer = ssa_at(aliasing->ssa, instruction);
    if (!(effects[writer->operation] & WRITES) || alias_is_constant(aliasing, place))
        return false;
    switch (writer->operation) {
    case IR_STORE ... IR_ZERO: {
        Extent written = alias_place(aliasing, instruction);
        return alias_may_overlap(aliasing, &written, place);
    }
    case IR_CALL:
        return call_may_write(aliasing, writer, place);
    case IR_ASM:
        return assembly_may_touch(aliasing, writer, place, WRITES);
    case IR_ALLOCA:
    case IR_STACK_RESTORE:
        return ssa_at(aliasing->ssa, place->object)->operation == IR_ALLOCA ||
               provenance_of(aliasing->ssa, place->object) == FROM_ANYWHERE;
    default:
        return !is_hidden(aliasing, place);
    }
}

bool alias_may_read(const Aliasing *aliasing, IrValue instruction, const Extent *place) {
    const Ssa *ssa = aliasing->ssa;
    const IrInstruction *reader = ssa_at(ssa, instruction);
    switch (reader->operation) {
    case IR_LOAD:
    case IR_VOLATILE_LOAD:
    case IR_COPY: {
        Extent read = reader->operation == IR_COPY ? alias_source(aliasing, instruction)
                                                   : alias_place(aliasing, instruction);
        return alias_may_overlap(aliasing, &read, place);
    }
    case IR_CALL:
        return call_may_read(aliasing, reader, place);
    case IR_ASM:
        return assembly_may_touch(aliasing, reader, place, READS);
    case IR_INTRINSIC:
        return intrinsic_may_read(aliasing, reader, place);
    case IR_RETURN:
        return provenance_of(ssa, place->object) != FROM_FRAME ||
               (ssa->function.result.shape && reader->a &&
                may_be_at(aliasing, reader->a, ssa->function.result.shape->size, place));
    default:
        return effects[reader->operation] & READS && !is_hidden(aliasing, place);
    }
}
