// The rules for the functions of <string.h>, where a size or a string is constant.
#include "opt/bits.h"
#include "opt/library.h"

// In bytes: the most that is copied or cleared in line, and that goes through single words.
enum { LARGEST_BLOCK = 256, LARGEST_IN_WORDS = 32, WORD = 8 };

static IrValue argument(const LibraryCall *c, unsigned index) {
    return library_argument(c->ssa, c->call, index);
}

static IrValue emit(const LibraryCall *c, IrOperation operation, IrType type, uint32_t a,
                    uint32_t b, uint32_t number) {
    return ssa_insert(c->ssa, c->call, operation, type, a, b, number);
}

static IrValue advanced(const LibraryCall *c, IrValue address, uint64_t distance) {
    if (distance == 0)
        return address;
    IrValue sum =
        emit(c, IR_ADD, IR_POINTER, address, ssa_integer(c->ssa, IR_I64, (int64_t)distance), 0);
    ssa_at(c->ssa, sum)->notes |= IR_IN_OBJECT;
    return sum;
}

// Whether the last argument is a constant that is no more than `largest`.
static bool has_size(const LibraryCall *c, uint64_t largest, uint64_t *size) {
    int64_t bits;
    IrValue last = argument(c, ssa_call(c->ssa, c->call)->argument_count - 1);
    bool is_known = ssa_is_constant(c->ssa, last, &bits);
    *size = bits;
    return is_known && *size <= (opt_favours_size(c->o) ? MIN(largest, LARGEST_IN_WORDS) : largest);
}

// ---- Constant data

// The bytes from `address` to the end of a constant object: `*bytes`, and then `*zeros` of zero.
static bool known_bytes(const Ssa *ssa, IrValue address, Str *bytes, uint64_t *zeros) {
    const IrInstruction *base = ssa_at(ssa, address);
    int64_t offset = 0;
    if (base->operation == IR_ADD && ssa_is_constant(ssa, base->b, &offset))
        base = ssa_at(ssa, ssa_resolve(ssa, base->a));
    if (base->operation != IR_SYMBOL_ADDRESS)
        return false;
    const IrSymbolFacts *facts = ir_symbol_facts(ssa->symbols, base->a);
    if (!facts->is_read_only || !facts->has_contents || facts->pointer_count != 0 ||
        (uint64_t)offset >= facts->size)
        return false;
    *bytes = (uint64_t)offset < facts->bytes.length
                 ? (Str){facts->bytes.text + offset, MIN(facts->bytes.length, facts->size) - offset}
                 : STR("");
    *zeros = facts->size - offset - bytes->length;
    return true;
}

bool library_known_string(const Ssa *ssa, IrValue address, Str *text) {
    uint64_t zeros;
    if (!known_bytes(ssa, address, text, &zeros))
        return false;
    size_t available = text->length;
    text->length = strnlen(text->text, available);
    return text->length < available || zeros != 0;
}

// Whether the `size` bytes at `address` are constant. They are `*bytes`, and then zeros.
static bool known_block(const Ssa *ssa, IrValue address, uint64_t size, Str *bytes) {
    uint64_t zeros;
    if (!known_bytes(ssa, address, bytes, &zeros) || size > bytes->length + zeros)
        return false;
    bytes->length = MIN(bytes->length, size);
    return true;
}

static int byte_at(Str bytes, size_t index) {
    return index < bytes.length ? (unsigned char)bytes.text[index] : 0;
}

static IrValue order_of(const LibraryCall *c, Str a, Str b, uint64_t limit) {
    int difference = 0;
    for (size_t i = 0; difference == 0 && i < MIN(MAX(a.length, b.length), limit); i++)
        difference = byte_at(a, i) - byte_at(b, i);
    return ssa_integer(c->ssa, IR_I32, THREE_WAY(difference, 0));
}

// ---- Blocks as words, of which the last may overlap the one before

typedef struct {
    IrType type;
    unsigned count;
    uint32_t offsets[LARGEST_IN_WORDS / WORD];
} Words;

static Words words_for(uint32_t size) {
    if (size == 0)
        return (Words){0};
    uint32_t chunk = bits_chunk(size);
    Words words = {.type = ir_sized_integer(chunk)};
    for (uint32_t offset = 0; offset < size; offset += chunk)
        words.offsets[words.count++] = MIN(offset, size - chunk);
    return words;
}

static IrValue result_of_writing(const LibraryCall *c, uint64_t length) {
    return advanced(c, argument(c, 0), c->function->traits & LIBRARY_GIVES_END ? length : 0);
}

IrValue fold_move(const LibraryCall *c) {
    uint64_t size;
    if (!has_size(c, LARGEST_IN_WORDS, &size))
        return IR_NO_VALUE;
    Words words = words_for(size);
    IrValue values[COUNT_OF(words.offsets)];
    for (unsigned i = 0; i < words.count; i++)
        values[i] = emit(c, IR_LOAD, words.type, argument(c, 1), 0, words.offsets[i]);
    for (unsigned i = 0; i < words.count; i++)
        emit(c, IR_STORE, IR_VOID, argument(c, 0), values[i], words.offsets[i]);
    return result_of_writing(c, size);
}

IrValue fold_copy(const LibraryCall *c) {
    uint64_t size;
    if (!has_size(c, LARGEST_BLOCK, &size))
        return IR_NO_VALUE;
    if (words_for(MIN(size, WORD + 1)).count <= 1)
        return fold_move(c);
    bits_block(c->ssa, c->call, argument(c, 0), argument(c, 1), size);
    return result_of_writing(c, size);
}

IrValue fold_fill(const LibraryCall *c) {
    uint64_t size;
    IrValue zero = ssa_integer(c->ssa, IR_I32, 0);
    IrValue fill = c->function->kind == LIBRARY_CLEAR ? zero : argument(c, 1);
    if (!has_size(c, fill == zero ? LARGEST_BLOCK : LARGEST_IN_WORDS, &size))
        return IR_NO_VALUE;
    if (size != 0 && fill == zero) {
        bits_block(c->ssa, c->call, argument(c, 0), IR_NO_VALUE, size);
    } else if (size != 0) {
        Words words = words_for(size);
        IrValue word = emit(c, IR_TRUNCATE, IR_I8, fill, 0, 0);
        if (words.type != IR_I8)
            word = emit(c, IR_MUL, words.type, emit(c, IR_ZEXT, words.type, word, 0, 0),
                        ssa_integer(c->ssa, words.type, (int64_t)(UINT64_MAX / UINT8_MAX)), 0);
        for (unsigned i = 0; i < words.count; i++)
            emit(c, IR_STORE, IR_VOID, argument(c, 0), word, words.offsets[i]);
    }
    return argument(c, 0);
}

static IrValue difference_of_first_bytes(const LibraryCall *c) {
    IrValue bytes[2];
    for (unsigned i = 0; i < COUNT_OF(bytes); i++)
        bytes[i] = emit(c, IR_ZEXT, IR_I32, emit(c, IR_LOAD, IR_I8, argument(c, i), 0, 0), 0, 0);
    return emit(c, IR_SUB, IR_I32, bytes[0], bytes[1], 0);
}

static IrValue blocks_differ(const LibraryCall *c, Words words) {
    IrValue differences = IR_NO_VALUE;
    for (unsigned i = 0; i < words.count; i++) {
        IrValue left = emit(c, IR_LOAD, words.type, argument(c, 0), 0, words.offsets[i]);
        IrValue right = emit(c, IR_LOAD, words.type, argument(c, 1), 0, words.offsets[i]);
        if (words.count == 1)
            return emit(c, IR_NE, IR_I32, left, right, 0);
        IrValue bits = emit(c, IR_XOR, words.type, left, right, 0);
        differences = i == 0 ? bits : emit(c, IR_OR, words.type, differences, bits, 0);
    }
    return emit(c, IR_NE, IR_I32, differences, ssa_integer(c->ssa, words.type, 0), 0);
}

IrValue fold_compare(const LibraryCall *c) {
    uint64_t size;
    Str a, b;
    if (!has_size(c, LARGEST_BLOCK, &size))
        return IR_NO_VALUE;
    if (size == 0)
        return ssa_integer(c->ssa, IR_I32, 0);
    if (known_block(c->ssa, argument(c, 0), size, &a) &&
        known_block(c->ssa, argument(c, 1), size, &b))
        return order_of(c, a, b, size);
    if (size == 1)
        return difference_of_first_bytes(c);
    return c->is_only_tested && size <= LARGEST_IN_WORDS ? blocks_differ(c, words_for(size))
                                                         : IR_NO_VALUE;
}

// Among the `size` bytes at the first argument, which are `bytes` and then zeros.
static IrValue find(const LibraryCall *c, Str bytes, uint64_t size) {
    int64_t wanted;
    if (!ssa_is_constant(c->ssa, argument(c, 1), &wanted))
        return IR_NO_VALUE;
    for (size_t i = 0; i < MIN(size, bytes.length + 1); i++)
        if (byte_at(bytes, i) == (uint8_t)wanted)
            return advanced(c, argument(c, 0), i);
    return ssa_integer(c->ssa, IR_POINTER, 0);
}

IrValue fold_find_byte(const LibraryCall *c) {
    uint64_t size;
    Str bytes;
    return has_size(c, LARGEST_BLOCK, &size) && known_block(c->ssa, argument(c, 0), size, &bytes)
               ? find(c, bytes, size)
               : IR_NO_VALUE;
}

// ---- Strings

IrValue fold_find_character(const LibraryCall *c) {
    Str text;
    return library_known_string(c->ssa, argument(c, 0), &text) ? find(c, text, text.length + 1)
                                                               : IR_NO_VALUE;
}

IrValue fold_length(const LibraryCall *c) {
    Str text;
    return library_known_string(c->ssa, argument(c, 0), &text)
               ? ssa_integer(c->ssa, IR_I64, (int64_t)text.length)
               : IR_NO_VALUE;
}

IrValue fold_copy_string(const LibraryCall *c) {
    Str text;
    if (!library_known_string(c->ssa, argument(c, 1), &text) ||
        text.length >= (opt_favours_size(c->o) ? WORD : LARGEST_BLOCK))
        return IR_NO_VALUE;
    bits_block(c->ssa, c->call, argument(c, 0), argument(c, 1), text.length + 1);
    return result_of_writing(c, text.length);
}

IrValue fold_compare_strings(const LibraryCall *c) {
    int64_t limit = -1;
    if (ssa_call(c->ssa, c->call)->argument_count == 3 &&
        !ssa_is_constant(c->ssa, argument(c, 2), &limit))
        return IR_NO_VALUE;
    Str a, b;
    bool knows_a = library_known_string(c->ssa, argument(c, 0), &a);
    bool knows_b = library_known_string(c->ssa, argument(c, 1), &b);
    if (limit == 0)
        return ssa_integer(c->ssa, IR_I32, 0);
    if (knows_a && knows_b)
        return order_of(c, a, b, limit);
    return limit == 1 || (knows_a && a.length == 0) || (knows_b && b.length == 0)
               ? difference_of_first_bytes(c)
               : IR_NO_VALUE;
}
