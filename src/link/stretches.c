// The way of the output's bytes into its file. They are made in stretches, each by one task. Those
// of a large output are hashed and written while they are still in the processor's cache, from
// memory that the next stretch uses again; those of a small one, or of a pipe, meet in one image.
#include "base/output.h"
#include "link/passes.h"
#include "link/script/script.h"

#include <xxhash.h>

enum { SMALLEST_STREAMED = 1 << 20 };

static OutputMode output_mode(const Link *link) {
    return link->options->relocatable ? OUTPUT_OBJECT : OUTPUT_EXECUTABLE;
}

void start_file(Link *link) {
    const char *path = link->options->output;
    link->image = heap_take(link->arena->heap, link->file_size, PAGE_BYTES);
    bool needs_image = link->options->compression != COMPRESSION_NONE ||
                       build_id_needs_image(link) || link->options->is_flat || link->options->image;
    if (link->file_size < SMALLEST_STREAMED || needs_image || !output_is_file(link->arena, path))
        return;
    link->stream = output_open(link->arena, path, output_mode(link));
    output_reserve(link->stream, link->file_size);
}

Stretch open_stretch(const Link *link, Arena *arena, uint64_t offset, uint64_t size) {
    return (Stretch){link->stream ? arena_zeroed(arena, size) : link->image + offset, offset, size};
}

Stretch image_stretch(const Link *link, uint64_t offset, uint64_t size) {
    return (Stretch){link->image + offset, offset, size};
}

// A sum does not depend on the order in which the stretches come; the seed says where each lies.
void close_stretch(Link *link, Stretch stretch) {
    if (link->options->build_id_style == BUILD_ID_FAST) {
        XXH128_hash_t hash = XXH3_128bits_withSeed(stretch.bytes, stretch.size, stretch.offset);
        __atomic_fetch_add(&link->digest[0], hash.low64, __ATOMIC_RELAXED);
        __atomic_fetch_add(&link->digest[1], hash.high64, __ATOMIC_RELAXED);
    }
    if (link->stream)
        output_write_at(link->stream, stretch.offset, (Str){stretch.bytes, stretch.size});
}

void write_stretch(Link *link, uint64_t offset, Str bytes) {
    if (!link->stream && bytes.length != 0)
        memcpy(link->image + offset, bytes.text, bytes.length);
    close_stretch(link, (Stretch){(char *)bytes.text, offset, bytes.length});
}

void copy_sparsely(char *out, Str bytes) {
    for (size_t at = 0; at < bytes.length; at += PAGE_BYTES) {
        size_t size = MIN(bytes.length - at, PAGE_BYTES);
        if (memcmp(out + at, bytes.text + at, size) != 0)
            memcpy(out + at, bytes.text + at, size);
    }
}

// Freeing the pages of the old output, and unmapping those of the inputs, each take the kernel a
// good part of a large link's time. Left to the end of the process they would not overlap.
static void finish_or_release(Link *link, size_t index, Arena *arena) {
    (void)arena;
    if (index == 0)
        output_commit(link->stream);
    else if (link->files.items[index - 1]->file.is_mapped)
        file_release(link->files.items[index - 1]->file.contents);
}

void finish_file(Link *link) {
    if (link->stream) {
        for_each(link, 1 + (link->workers > 1 ? (size_t)link->files.count : 0), finish_or_release);
        return;
    }
    Str image = link->options->is_flat ? flatten_image(link) : (Str){link->image, link->file_size};
    if (link->options->image)
        *link->options->image = image;
    else
        file_write(link->arena, link->options->output, output_mode(link), image);
}
