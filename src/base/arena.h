// Memory. A job (one compile, one link) has one Heap: a single range of addresses that is handed
// out from the bottom and released whole. Arenas take chunks from it, one arena for each lifetime
// and thread. Nothing in a heap ever moves, and any two objects in it are a short offset apart.
#pragma once

#include "base/core.h"

typedef struct Cleanup Cleanup;
typedef struct Chunk Chunk;
typedef struct InputNote InputNote;
typedef struct Mapping Mapping;

// Safe to share between threads.
typedef struct Heap {
    char *base;
    size_t size; // of the range, which under a cap grows as it is needed
    size_t used;
    size_t cap; // on the memory of the whole process
    Cleanup *cleanups;
    Mapping *mappings;
    InputNote *inputs;  // the files that no output may replace
    struct Heap *owner; // if there is one, inputs are noted there
    bool is_growing;
    bool holds_all_files; // file_read copies even a large file into it
} Heap;

// Belongs to one thread at a time. `(Arena){.heap = heap}` is an empty one.
typedef struct {
    Heap *heap;
    char *next;
    char *limit;
    Chunk *first;
    Chunk *current;
} Arena;

// No two addresses in a heap are further apart than this.
#define HEAP_MAX_SIZE ((size_t)16 << 30)
#define NO_MEMORY_CAP ((size_t)1 << 62)
enum { ARENA_ALIGNMENT = 8, PAGE_BYTES = 4096 }; // the kernel's may be larger: ask getpagesize

// The checking mode, for a build under the address sanitizer: a gap follows each block, and the
// sanitizer reports any touch of a gap or of what an arena has freed or not yet handed out.
#ifdef CHECK_ARENAS
enum { ARENA_GAP = 16 };
#else
enum { ARENA_GAP = 0 };
#endif

// What `ulimit -v` and `ulimit -d` allow, or NO_MEMORY_CAP. Both count untouched memory.
size_t memory_cap(void);
// Gives up for lack of memory, and names the cap if there is one.
_Noreturn COLD void fail_for_memory(size_t cap);

// Fails if no memory is left.
Heap *heap_create(void);
// The same, at `address` if that is free and a multiple of 2 MiB.
Heap *heap_create_near(uintptr_t address);
// Runs the cleanups, newest first, and releases all memory.
void heap_destroy(Heap *heap);
// Runs the cleanups and makes the heap as new. Up to `kept` bytes, a multiple of the page size,
// stay in memory.
void heap_empty(Heap *heap, size_t kept);
// Runs the cleanups only, for a process that is about to end and take the memory with it.
void heap_run_cleanups(Heap *heap);
// Returns `size` zero bytes at a multiple of `alignment`, which is at least 64.
void *heap_take(Heap *heap, size_t size, size_t alignment);
// Has the kernel clear the memory that the heap will give out next, for a thread with time to
// spare.
void heap_prepare(const Heap *heap);
// Has `release(resource)` called when the heap goes, whether its job succeeded or failed.
void heap_defer(Heap *heap, void (*release)(void *), void *resource);
// Has a mapping that lies outside the heap released with the heap's own memory.
void heap_adopt(Heap *heap, void *address, size_t size);

// In the checking mode, allows all that is in use to be read as one block.
void heap_expose(const Heap *heap);

void *arena_allocate_in_next_chunk(Arena *arena, size_t size);
void *arena_allocate_checked(Arena *arena, size_t size);

// Returns `size` bytes of any content.
static inline void *arena_allocate(Arena *arena, size_t size) {
    if (ARENA_GAP != 0)
        return arena_allocate_checked(arena, size);
    size = align_up(size, ARENA_ALIGNMENT);
    if (UNLIKELY(size >= (size_t)(arena->limit - arena->next)))
        return arena_allocate_in_next_chunk(arena, size);
    char *block = arena->next;
    arena->next = block + size;
    return block;
}

// For an arena whose memory another processor has read: takes back what will be written soon, so
// that the writes do not wait for it. By default, the built-in only shares the memory on x86-64.
static inline void arena_claim_ahead(const Arena *arena) {
    enum { LEAD_BYTES = 1024 };
    uintptr_t ahead = (uintptr_t)arena->next + LEAD_BYTES;
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(ahead));
#else
    __builtin_prefetch((const void *)ahead, 1); // NOLINT(performance-no-int-to-ptr)
#endif
}

static inline void *arena_zeroed(Arena *arena, size_t size) {
    return memset(arena_allocate(arena, size), 0, size);
}

// The size of `type`, which does not compile if an arena cannot align it.
#define ARENA_SIZE_OF(type)                                                                        \
    (sizeof(type) * sizeof(char[_Alignof(type) <= ARENA_ALIGNMENT ? 1 : -1]))
#define NEW(arena, type) ((type *)arena_zeroed(arena, ARENA_SIZE_OF(type)))
#define NEW_ARRAY(arena, type, count) ((type *)arena_zeroed(arena, ARENA_SIZE_OF(type) * (count)))

// Enlarges `block`, in place if it was the last one allocated.
void *arena_grow(Arena *arena, void *block, size_t old_size, size_t new_size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
// Both return text that ends in a NUL.
char *arena_string(Arena *arena, Str string);
PRINTF_LIKE(2) char *arena_format(Arena *arena, const char *format, ...);
char *arena_vformat(Arena *arena, const char *format, va_list arguments);

// As strdup.
static inline char *arena_duplicate(Arena *arena, const char *text) {
    return arena_string(arena, str_from(text));
}

// As arena_string, for a caller that wants the length too.
static inline Str arena_str(Arena *arena, Str string) {
    return (Str){arena_string(arena, string), string.length};
}

// How many bytes are in use, counting the unused ends of full chunks.
size_t arena_size(const Arena *arena);

// Frees all that the arena holds. Its chunks are used again, so they stay in cache.
void arena_reset(Arena *arena);
// Zeroes what the arena has freed.
void arena_wipe_freed(Arena *arena);

// A point to return to: `arena_rewind` frees what was allocated since `arena_mark`.
typedef struct {
    Chunk *chunk;
    char *next;
    char *limit;
} ArenaMark;

static inline ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->current, arena->next, arena->limit};
}

void arena_poison_since(const Arena *arena, ArenaMark mark);

static inline void arena_rewind(Arena *arena, ArenaMark mark) {
    if (ARENA_GAP != 0)
        arena_poison_since(arena, mark);
    arena->current = mark.chunk;
    arena->next = mark.next;
    arena->limit = mark.limit;
}
