// Writing and reading the bytes and addresses of a static object.
#pragma once

#include "c/parser.h"

// To write anything but zeros past this fails.
#define LARGEST_IMAGE ((uint64_t)2 << 30)

// `bit_field` may be NULL. These write over whatever was there.
void data_write(Data *data, uint64_t offset, const Type *type, const Member *bit_field,
                const Constant *value);
// For a place past all that has been written.
void data_append_integer(Data *data, uint64_t offset, uint64_t size, uint64_t value);
void data_write_bytes(Data *data, uint64_t offset, Str bytes);
void data_clear(Data *data, uint64_t offset, uint64_t size);
// `source` may be `data` itself, if the two parts do not overlap.
void data_copy(Data *data, uint64_t offset, Data *source, uint64_t source_offset, uint64_t size);
bool data_is_zero(Data *data, uint64_t offset, uint64_t size);
void data_finish(Data *data);

// Reads a finished object. Returns false if the bytes hold only part of an address.
bool data_read(Data *data, uint64_t offset, const Type *type, const Member *bit_field,
               Constant *value);
