// Literal pools: the constants of "ldr x0, =value" wait for .ltorg or for the end of their section.
#include "target/aarch64/parse.h"

// How far back an equal literal is looked for. GNU as allows no larger pool.
enum { MOST_SHARED = 1024 };

static A64Pool *present_pool(Assembler *assembler) {
    A64Syntax *syntax = assembler->target_state;
    while (syntax->pools.count <= assembler->stream->section->number)
        PUSH(assembler->arena, &syntax->pools, (A64Pool){0});
    return &syntax->pools.items[assembler->stream->section->number];
}

static A64Literal read_value(Assembler *assembler, unsigned size) {
    A64Literal literal = {.size = size, .position = assembler->stream->position};
    if (size == 16) {
        unsigned __int128 wide = as_wide_constant(assembler);
        literal.value.addend = (int64_t)wide;
        literal.high = (int64_t)(wide >> 64);
        return literal;
    }
    literal.value = as_expression(assembler);
    if (value_is_constant(literal.value) && !fits_field(literal.value.addend, size, false))
        as_reject(assembler, "the value does not fit in %u bytes", size);
    return literal;
}

ObjSymbol a64_read_literal(Assembler *assembler, unsigned size) {
    A64Literal literal = read_value(assembler, size);
    A64Pool *pool = present_pool(assembler);
    for (uint32_t i = pool->count - MIN(pool->count, MOST_SHARED); i < pool->count; i++)
        if (pool->items[i].size == size && pool->items[i].high == literal.high &&
            memcmp(&pool->items[i].value, &literal.value, sizeof literal.value) == 0)
            return pool->items[i].label;
    literal.label = object_label(assembler->object);
    PUSH(assembler->arena, pool, literal);
    return literal.label;
}

void a64_place_pool(Assembler *assembler) {
    Stream *stream = assembler->stream;
    A64Pool *pool = present_pool(assembler);
    for (unsigned size = 4; size <= 16; size *= 2)
        for (uint32_t i = 0; i < pool->count; i++) {
            const A64Literal *each = &pool->items[i];
            if (each->size != size)
                continue;
            stream->position = each->position;
            object_align(assembler->object, stream->section, size, 0, 0);
            stream_define(stream, each->label);
            stream_value(stream, MIN(size, 8), each->value);
            if (size == 16)
                stream_value(stream, 8, (ObjValue){.addend = each->high});
        }
    pool->count = 0;
}

void a64_place_all_pools(Assembler *assembler) {
    const A64Syntax *syntax = assembler->target_state;
    for (uint32_t i = 1; i < syntax->pools.count; i++) {
        stream_switch(assembler->stream, assembler->object->sections.items[i]);
        a64_place_pool(assembler);
    }
}
