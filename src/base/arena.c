// Heaps and arenas.
#include "base/arena.h"

#include "base/fail.h"

#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { HUGE_PAGE_BYTES = 2 << 20, FIRST_CHUNK = 8 << 10, LARGEST_CHUNK = 128 << 10 };

struct Cleanup {
    Cleanup *older;
    void (*release)(void *);
    void *resource;
};

struct Mapping {
    Mapping *older;
    void *address;
    size_t size;
};

struct Chunk {
    Chunk *next;
    size_t size; // of `bytes`
    char bytes[];
};

#ifdef CHECK_ARENAS
#include <sanitizer/asan_interface.h>
#define POISON(start, size) __asan_poison_memory_region(start, size)
#define EXPOSE(start, size) __asan_unpoison_memory_region(start, size)

// Dropping the sanitizer's pages is far quicker than clearing them: much of a heap is untouched.
void heap_expose(const Heap *heap) {
    size_t scale;
    size_t offset;
    __asan_get_shadow_mapping(&scale, &offset);
    madvise((void *)(((uintptr_t)heap->base >> scale) + offset), (heap->used >> scale) + 1,
            MADV_DONTNEED);
}
#else
#define POISON(start, size) ((void)(start), (void)(size))
#define EXPOSE(start, size) POISON(start, size)

void heap_expose(const Heap *heap) {
    (void)heap;
}
#endif

size_t memory_cap(void) {
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    struct rlimit data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return MIN(NO_MEMORY_CAP, MIN(space.rlim_cur, data.rlim_cur));
}

void fail_for_memory(size_t cap) {
    if (cap == NO_MEMORY_CAP)
        fail("out of memory");
    fail("out of memory: 'ulimit -v' or 'ulimit -d' allows only %zu MiB", cap >> 20);
}

static char *reserve(uintptr_t address, size_t size) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): only a hint to the kernel
    return mmap((void *)address, size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

// Finds a place with room to grow, far below where the kernel puts other mappings.
static char *reserve_apart(size_t size) {
    enum { FIRST_PLACE = 4, LAST_PLACE = 1024 };
    for (uintptr_t place = FIRST_PLACE;; place++) {
        char *range = reserve(place * HEAP_MAX_SIZE, size);
        if (range == MAP_FAILED || (uintptr_t)range == place * HEAP_MAX_SIZE || place == LAST_PLACE)
            return range;
        munmap(range, size);
    }
}

Heap *heap_create(void) {
    return heap_create_near(0);
}

Heap *heap_create_near(uintptr_t address) {
    size_t cap = memory_cap();
    size_t size = cap == NO_MEMORY_CAP ? HEAP_MAX_SIZE : 0;
    char *range = size == 0 && address == 0 ? reserve_apart(HUGE_PAGE_BYTES)
                                            : reserve(address, size + HUGE_PAGE_BYTES);
    if (range == MAP_FAILED)
        fail_for_memory(cap);
    // Page faults cost more than most passes, and a huge page takes one where small ones take 512.
    size_t skipped = align_up((uintptr_t)range, HUGE_PAGE_BYTES) - (uintptr_t)range;
    char *base = range + skipped;
    if (skipped != 0)
        munmap(range, skipped);
    size += HUGE_PAGE_BYTES - skipped;
    madvise(base, size, MADV_HUGEPAGE);
    Heap *heap = (Heap *)base;
    *heap = (Heap){.base = base, .size = size, .cap = cap, .used = sizeof *heap};
    return heap;
}

void heap_run_cleanups(Heap *heap) {
    for (Cleanup *cleanup = heap->cleanups; cleanup; cleanup = cleanup->older)
        cleanup->release(cleanup->resource);
    heap->cleanups = NULL;
}

static void release_resources(Heap *heap) {
    heap_run_cleanups(heap);
    for (const Mapping *mapping = heap->mappings; mapping; mapping = mapping->older)
        munmap(mapping->address, mapping->size);
    heap_expose(heap);
}

void heap_destroy(Heap *heap) {
    release_resources(heap);
    munmap(heap->base, heap->size);
}

void heap_empty(Heap *heap, size_t kept) {
    release_resources(heap);
    Heap old = *heap;
    if (old.used > kept && madvise(old.base + kept, old.used - kept, MADV_DONTNEED) == 0)
        old.used = kept;
    memset(old.base, 0, old.used);
    *heap = (Heap){.base = old.base, .size = old.size, .cap = old.cap, .used = sizeof *heap};
}

static COLD void extend(Heap *heap, size_t needed) {
    if (needed > HEAP_MAX_SIZE)
        fail("out of memory: one job may use at most %zu GiB", HEAP_MAX_SIZE >> 30);
    while (__atomic_test_and_set(&heap->is_growing, __ATOMIC_ACQUIRE))
        sched_yield();
    size_t size = MAX(heap->size, align_up(needed, HUGE_PAGE_BYTES));
    bool has_grown = mremap(heap->base, heap->size, size, 0) != MAP_FAILED;
    if (has_grown)
        __atomic_store_n(&heap->size, size, __ATOMIC_RELAXED);
    __atomic_clear(&heap->is_growing, __ATOMIC_RELEASE);
    if (!has_grown)
        fail_for_memory(heap->cap);
}

void *heap_take(Heap *heap, size_t size, size_t alignment) {
    size_t used = __atomic_load_n(&heap->used, __ATOMIC_RELAXED);
    size_t start;
    do {
        start = align_up(used, alignment);
        size_t end = start + MIN(size, HEAP_MAX_SIZE) + ARENA_GAP;
        if (end > MIN(__atomic_load_n(&heap->size, __ATOMIC_RELAXED), HEAP_MAX_SIZE))
            extend(heap, end);
    } while (!__atomic_compare_exchange_n(&heap->used, &used, start + size + ARENA_GAP, true,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    POISON(heap->base + used, start - used);
    POISON(heap->base + start + size, ARENA_GAP);
    return heap->base + start;
}

// A page that the job never reaches would be cleared and freed in vain.
void heap_prepare(const Heap *heap) {
    enum { LEAD_SHARE = 8 };
    size_t used = __atomic_load_n(&heap->used, __ATOMIC_RELAXED);
    size_t next = align_up(used, HUGE_PAGE_BYTES);
    if (next - used < used / LEAD_SHARE && next + HUGE_PAGE_BYTES <= heap->size)
        madvise(heap->base + next, HUGE_PAGE_BYTES, MADV_POPULATE_WRITE); // only advice
}

void heap_defer(Heap *heap, void (*release)(void *), void *resource) {
    Cleanup *cleanup = heap_take(heap, sizeof *cleanup, CACHE_LINE);
    *cleanup = (Cleanup){.release = release, .resource = resource};
    cleanup->older = __atomic_exchange_n(&heap->cleanups, cleanup, __ATOMIC_ACQ_REL);
}

void heap_adopt(Heap *heap, void *address, size_t size) {
    Mapping *mapping = heap_take(heap, sizeof *mapping, CACHE_LINE);
    *mapping = (Mapping){.address = address, .size = size};
    mapping->older = __atomic_exchange_n(&heap->mappings, mapping, __ATOMIC_ACQ_REL);
}

// Each arena leaves the end of a chunk unused, and many jobs only just fit in one huge page. So
// chunks stay small beside the heap.
static size_t usual_chunk_size(const Arena *arena) {
    enum { SHARE = 128 };
    if (!arena->current)
        return FIRST_CHUNK;
    size_t share = __atomic_load_n(&arena->heap->used, __ATOMIC_RELAXED) / SHARE;
    size_t size = MIN(2 * arena->current->size, align_up(share + 1, FIRST_CHUNK));
    return MIN(size, LARGEST_CHUNK);
}

void *arena_allocate_in_next_chunk(Arena *arena, size_t size) {
    Chunk **link = arena->current ? &arena->current->next : &arena->first;
    if (!*link || (*link)->size < size) {
        size_t usual = usual_chunk_size(arena);
        size_t capacity = MAX(size, usual);
        Chunk *chunk = heap_take(arena->heap, sizeof *chunk + capacity, CACHE_LINE);
        *chunk = (Chunk){.next = *link, .size = capacity};
        POISON(chunk->bytes, capacity);
        *link = chunk;
    }
    arena->current = *link;
    arena->next = arena->current->bytes + size;
    arena->limit = arena->current->bytes + arena->current->size;
    return arena->current->bytes;
}

void *arena_allocate_checked(Arena *arena, size_t size) {
    size_t padded = align_up(size, ARENA_ALIGNMENT) + ARENA_GAP;
    char *block = arena->next;
    if (padded >= (size_t)(arena->limit - block))
        block = arena_allocate_in_next_chunk(arena, padded);
    else
        arena->next += padded;
    EXPOSE(block, size);
    return block;
}

void arena_poison_since(const Arena *arena, ArenaMark mark) {
    if (mark.chunk == arena->current) {
        POISON(mark.next, (size_t)(arena->next - mark.next));
        return;
    }
    POISON(mark.next, (size_t)(mark.limit - mark.next));
    for (Chunk *chunk = mark.chunk; chunk != arena->current;) {
        chunk = chunk ? chunk->next : arena->first;
        POISON(chunk->bytes, chunk->size);
    }
}

void *arena_grow(Arena *arena, void *block, size_t old_size, size_t new_size) {
    char *start = block;
    if (!start)
        return arena_allocate(arena, new_size);
    bool is_last = start + align_up(old_size, ARENA_ALIGNMENT) + ARENA_GAP == arena->next;
    if (is_last && new_size + ARENA_GAP <= (size_t)(arena->limit - start)) {
        arena->next = start + align_up(new_size, ARENA_ALIGNMENT) + ARENA_GAP;
        EXPOSE(block, new_size);
        return block;
    }
    return memcpy(arena_allocate(arena, new_size), block, old_size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, Str string) {
    char *copy = arena_allocate(arena, string.length + 1);
    if (string.length != 0)
        memcpy(copy, string.text, string.length);
    copy[string.length] = '\0';
    return copy;
}

// Most texts are short, and are formatted only once.
char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    char usual[256];
    va_list first;
    va_copy(first, arguments);
    size_t size = (size_t)vsnprintf(usual, sizeof usual, format, first) + 1;
    va_end(first);
    if (size <= sizeof usual)
        return arena_copy(arena, usual, size);
    char *text = arena_allocate(arena, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

size_t arena_size(const Arena *arena) {
    if (!arena->current)
        return 0;
    size_t size = (size_t)(arena->next - arena->current->bytes);
    for (const Chunk *chunk = arena->first; chunk != arena->current; chunk = chunk->next)
        size += chunk->size;
    return size;
}

void arena_reset(Arena *arena) {
    arena_rewind(arena, (ArenaMark){0});
}

void arena_wipe_freed(Arena *arena) {
    heap_expose(arena->heap);
    if (arena->current)
        memset(arena->next, 0, (size_t)(arena->limit - arena->next));
    for (Chunk *chunk = arena->current ? arena->current->next : arena->first; chunk;
         chunk = chunk->next)
        memset(chunk->bytes, 0, chunk->size);
}
