// How libFuzzer changes an ELF file. Its own changes mostly shift the bytes, after which the file
// is refused at once; these keep every table in its place, and aim at the fields of its records.
#pragma once

#include "obj/elf_read.h"

#include <stdlib.h>

size_t LLVMFuzzerMutate(char *bytes, size_t size, size_t room);

// The widths of the fields of a header, or of the records in a section.
static const char file_fields[] = "4111182248884222222", section_fields[] = "4488884488";
static const char segment_fields[] = "44888888";

static inline const char *record_fields(uint32_t type) {
    switch (type) {
    case SHT_SYMTAB:
    case SHT_DYNSYM:
        return "411288";
    case SHT_RELA:
        return "8448";
    case SHT_DYNAMIC:
        return "8";
    default:
        return NULL;
    }
}

static inline uint64_t odd_value(unsigned *seed, uint64_t old, uint64_t other, unsigned bits) {
    uint64_t bit = (uint64_t)1 << rand_r(seed) % bits;
    uint64_t small = (uint64_t)rand_r(seed) % 48;
    const uint64_t values[] = {0,
                               small,
                               small,
                               other,
                               other,
                               old ^ bit,
                               old ^ (1U << small % 12),
                               old + small - 24,
                               bit - small % 2,
                               -small};
    return values[rand_r(seed) % COUNT_OF(values)];
}

// Changes a field in one of the records at `offset`, perhaps to what another record has there.
static inline void change_field(unsigned *seed, char *image, size_t size, uint64_t offset,
                                uint64_t length, const char *fields) {
    size_t chosen = (size_t)rand_r(seed) % strlen(fields), start = 0, record = 0;
    for (size_t i = 0; fields[i]; record += (size_t)(fields[i++] - '0'))
        start = i == chosen ? record : start;
    size_t width = (size_t)(fields[chosen] - '0');
    size_t count = offset < size ? MIN(length, size - offset) / record : 0;
    if (count == 0)
        return;
    char *field = image + offset + rand_r(seed) % count * record + start;
    uint64_t value = 0, other = 0;
    memcpy(&value, field, width);
    memcpy(&other, image + offset + rand_r(seed) % count * record + start, width);
    value = odd_value(seed, value, other, 8 * width);
    memcpy(field, &value, width);
}

static inline void change_file(unsigned *seed, char *image, size_t size) {
    const ElfHeader *header = (const ElfHeader *)image;
    size_t room = (size - MIN(header->e_shoff, size)) / sizeof(ElfSection);
    size_t count = MIN(header->e_shnum, room);
    int kind = rand_r(seed) % 32;
    if (kind == 0 || count == 0) {
        change_field(seed, image, size, 0, sizeof *header, file_fields);
    } else if (kind < 4 && header->e_phnum != 0) {
        change_field(seed, image, size, header->e_phoff, header->e_phnum * sizeof(ElfSegment),
                     segment_fields);
    } else if (kind < 12) {
        change_field(seed, image, size, header->e_shoff, count * sizeof(ElfSection),
                     section_fields);
    } else {
        ElfSection section = ((const ElfSection *)(image + header->e_shoff))[rand_r(seed) % count];
        const char *fields = record_fields(section.sh_type);
        size_t length = MIN(section.sh_size, size - MIN(section.sh_offset, size));
        if (fields || kind % 2)
            change_field(seed, image, size, section.sh_offset, length,
                         fields          ? fields
                         : kind % 4 == 1 ? "1"
                                         : "4");
        else if (length != 0)
            LLVMFuzzerMutate(image + section.sh_offset, length, length);
    }
}

// The first byte is the choice of options.
// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers)
size_t LLVMFuzzerCustomMutator(char *bytes, size_t size, size_t room, unsigned seed) {
    if (size <= sizeof(ElfHeader) || rand_r(&seed) % 32 == 0)
        return LLVMFuzzerMutate(bytes, size, room);
    if (rand_r(&seed) % 4 == 0)
        bytes[0] = (char)rand_r(&seed);
    do
        change_file(&seed, bytes + 1, size - 1);
    while (rand_r(&seed) % 2);
    return size;
}
