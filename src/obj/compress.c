// The headers of compressed sections. libdeflate and zstd do the rest.
#include "obj/compress.h"

#include "base/fail.h"

#include <endian.h>
#include <libdeflate.h>
#include <zstd.h>

// No stream expands by more than these factors, so a header that claims more is damaged.
enum { ZLIB_RATIO = 1032, ZSTD_RATIO = 32768 };
enum { TYPE_ZSTD = 2, ZLIB_LEVEL = 1, ZSTD_LEVEL = 3 };

typedef Elf64_Chdr Header ELF_UNALIGNED;

typedef struct __attribute__((packed)) {
    char magic[4];
    uint64_t size; // big-endian
} GnuHeader;

static size_t header_size(Compression method) {
    return method == COMPRESSION_ZLIB_GNU ? sizeof(GnuHeader) : sizeof(Header);
}

Compression elf_section_compression(const ElfFile *file, const ElfSection *section) {
    const char *name = elf_section_name(file, section);
    if (!(section->sh_flags & SHF_COMPRESSED)) {
        if (strncmp(name, ".zdebug", strlen(".zdebug")) != 0 || section->sh_type == SHT_NOBITS)
            return COMPRESSION_NONE;
        Str bytes = elf_section_bytes(file, section);
        return bytes.length >= sizeof(GnuHeader) && str_starts_with(bytes, STR("ZLIB"))
                   ? COMPRESSION_ZLIB_GNU
                   : COMPRESSION_NONE;
    }
    if (section->sh_type == SHT_NOBITS || section->sh_size < sizeof(Header))
        elf_fail_damaged(file, "a compressed section has no header");
    uint32_t type = ((const Header *)elf_section_bytes(file, section).text)->ch_type;
    if (type != ELFCOMPRESS_ZLIB && type != TYPE_ZSTD)
        fail("%s: section '%s' is compressed by the unknown method %u", file->name, name, type);
    return type == TYPE_ZSTD ? COMPRESSION_ZSTD : COMPRESSION_ZLIB;
}

static bool expand(Compression method, Str stream, char *out, size_t size) {
    if (method == COMPRESSION_ZSTD)
        return ZSTD_decompress(out, size, stream.text, stream.length) == size;
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (!state)
        fail("out of memory");
    bool is_whole = libdeflate_zlib_decompress(state, stream.text, stream.length, out, size,
                                               NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(state);
    return is_whole;
}

ElfContents elf_section_contents(Arena *arena, const ElfFile *file, const ElfSection *section) {
    ElfContents contents = {elf_section_name(file, section), elf_section_bytes(file, section),
                            section->sh_addralign};
    Compression method = elf_section_compression(file, section);
    if (method == COMPRESSION_NONE)
        return contents;
    const char *header = contents.bytes.text;
    Str stream = {header + header_size(method), contents.bytes.length - header_size(method)};
    uint64_t size;
    if (method == COMPRESSION_ZLIB_GNU) {
        size = be64toh(((const GnuHeader *)header)->size);
        contents.name = arena_format(arena, ".%s", contents.name + strlen(".z"));
    } else {
        size = ((const Header *)header)->ch_size;
        contents.alignment = ((const Header *)header)->ch_addralign;
    }
    if (size / (method == COMPRESSION_ZSTD ? ZSTD_RATIO : ZLIB_RATIO) > stream.length)
        elf_fail_damaged(file, "a compressed section claims an impossible size");
    char *out = arena_allocate(arena, size);
    if (!expand(method, stream, out, size))
        elf_fail_damaged(file, "a compressed section cannot be expanded");
    contents.bytes = (Str){out, size};
    return contents;
}

// Returns the length of the stream, or 0 if it does not fit in `room`.
static size_t shrink(Compression method, Str bytes, char *out, size_t room) {
    if (method == COMPRESSION_ZSTD) {
        size_t length = ZSTD_compress(out, room, bytes.text, bytes.length, ZSTD_LEVEL);
        return ZSTD_isError(length) ? 0 : length;
    }
    struct libdeflate_compressor *state = libdeflate_alloc_compressor(ZLIB_LEVEL);
    if (!state)
        fail("out of memory");
    size_t length = libdeflate_zlib_compress(state, bytes.text, bytes.length, out, room);
    libdeflate_free_compressor(state);
    return length;
}

ElfContents elf_compress(Arena *arena, Compression method, ElfContents plain) {
    size_t size = plain.bytes.length;
    size_t start = header_size(method);
    char *out = arena_allocate(arena, size);
    size_t length = size > start ? shrink(method, plain.bytes, out + start, size - start - 1) : 0;
    if (length == 0)
        return (ElfContents){0};
    Str bytes = {out, start + length};
    if (method == COMPRESSION_ZLIB_GNU) {
        *(GnuHeader *)out = (GnuHeader){{'Z', 'L', 'I', 'B'}, htobe64(size)};
        return (ElfContents){arena_format(arena, ".z%s", plain.name + 1), bytes, 1};
    }
    *(Header *)out = (Header){.ch_type = method == COMPRESSION_ZSTD ? TYPE_ZSTD : ELFCOMPRESS_ZLIB,
                              .ch_size = size,
                              .ch_addralign = plain.alignment};
    return (ElfContents){plain.name, bytes, sizeof(uint64_t)};
}

Compression compression_named(const char *name) {
    static const char *const names[] = {[COMPRESSION_NONE] = "none",
                                        [COMPRESSION_ZLIB] = "zlib",
                                        [COMPRESSION_ZLIB_GNU] = "zlib-gnu",
                                        [COMPRESSION_ZSTD] = "zstd"};
    if (!name || strcmp(name, "zlib-gabi") == 0)
        return COMPRESSION_ZLIB;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return (Compression)i;
    fail("unknown compression '%s'; the methods are zlib, zlib-gnu, zstd and none", name);
}
