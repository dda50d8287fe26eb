// The image of a static object.
#include "c/data.h"

#include "base/fail.h"

#include <stdlib.h>

enum { ADDRESS_MARK = 0xff };
#define LARGEST_IMAGE ((uint64_t)2 << 30)

// How many of the `size` bytes at `offset` are stored, and not merely implied zeros.
static uint64_t stored_size(const Data *data, uint64_t offset, uint64_t size) {
    return offset < data->bytes.length ? MIN(size, data->bytes.length - offset) : 0;
}

bool data_is_zero(const Data *data, uint64_t offset, uint64_t size) {
    for (uint64_t i = stored_size(data, offset, size); i-- > 0;) {
        if (data->bytes.bytes[offset + i])
            return false;
    }
    return true;
}

static bool overlaps(const DataAddress *address, uint64_t offset, uint64_t size) {
    return address->offset < offset + size && offset < address->offset + address->size;
}

void data_clear(Data *data, uint64_t offset, uint64_t size) {
    if (data_is_zero(data, offset, size))
        return;
    memset(data->bytes.bytes + offset, 0, stored_size(data, offset, size));
    for (uint32_t i = data->addresses.count; i-- > 0;) {
        DataAddress *address = &data->addresses.items[i];
        if (overlaps(address, offset, size)) {
            memset(data->bytes.bytes + address->offset, 0, address->size);
            *address = data->addresses.items[--data->addresses.count];
        }
    }
}

static char *bytes_at(Data *data, uint64_t offset, uint64_t size) {
    if (offset + size > LARGEST_IMAGE)
        fail("an object has initial values past its first %d GiB", (int)(LARGEST_IMAGE >> 30));
    if (offset + size > data->bytes.length)
        buffer_fill(&data->bytes, 0, offset + size - data->bytes.length);
    return data->bytes.bytes + offset;
}

void data_write_bytes(Data *data, uint64_t offset, Str bytes) {
    data_clear(data, offset, bytes.length);
    if (bytes.length > 0)
        memcpy(bytes_at(data, offset, bytes.length), bytes.text, bytes.length);
}

static void add_address(Data *data, DataAddress address) {
    memset(bytes_at(data, address.offset, address.size), ADDRESS_MARK, address.size);
    PUSH(data->bytes.arena, &data->addresses, address);
}

static void write_bits(Data *data, uint64_t offset, const Member *bit_field, Wide value) {
    unsigned end = bit_field->bit_offset + bit_field->bit_width;
    char *bytes = bytes_at(data, offset, (end + 7) / 8);
    for (unsigned bit = bit_field->bit_offset; bit < end; bit++, value >>= 1)
        bytes[bit / 8] =
            (char)((bytes[bit / 8] & ~(1u << bit % 8)) | (unsigned)(value & 1) << bit % 8);
}

void data_write(Data *data, uint64_t offset, const Type *type, const Member *bit_field,
                const Constant *value) {
    if (bit_field) {
        write_bits(data, offset, bit_field, value->integer);
        return;
    }
    data_clear(data, offset, type->size);
    Wide bits = value->kind == CONSTANT_FLOAT ? (Wide)value->bits.high << 64 | value->bits.low
                                              : value->integer;
    if (value->kind == CONSTANT_ADDRESS)
        add_address(data, (DataAddress){offset, value->target, value->minus,
                                        (int64_t)value->integer, (uint8_t)type->size});
    else if (bits != 0)
        memcpy(bytes_at(data, offset, type->size), &bits, type->size);
}

void data_copy(Data *data, uint64_t offset, const Data *source, uint64_t source_offset,
               uint64_t size) {
    data_clear(data, offset, size);
    uint64_t stored = stored_size(source, source_offset, size);
    if (stored > 0) {
        char *bytes = bytes_at(data, offset, stored);
        memcpy(bytes, source->bytes.bytes + source_offset, stored);
    }
    if (source == data &&
        (stored == 0 || !memchr(data->bytes.bytes + offset, ADDRESS_MARK, stored)))
        return;
    for (uint32_t i = 0, count = source->addresses.count; i < count; i++) {
        DataAddress address = source->addresses.items[i];
        if (overlaps(&address, source_offset, size)) {
            address.offset += offset - source_offset;
            add_address(data, address);
        }
    }
}

static int compare_addresses(const void *left, const void *right) {
    uint64_t a = ((const DataAddress *)left)->offset;
    uint64_t b = ((const DataAddress *)right)->offset;
    return (a > b) - (a < b);
}

void data_finish(Data *data) {
    DataAddress *addresses = data->addresses.items;
    bool is_sorted = true;
    for (uint32_t i = 0; i < data->addresses.count; i++) {
        memset(data->bytes.bytes + addresses[i].offset, 0, addresses[i].size);
        is_sorted &= i == 0 || addresses[i - 1].offset < addresses[i].offset;
    }
    if (!is_sorted)
        qsort(addresses, data->addresses.count, sizeof *addresses, compare_addresses);
}

static Wide read_bits(const Data *data, uint64_t offset, unsigned first, unsigned width,
                      bool is_signed) {
    Wide value = 0;
    for (unsigned i = 0; i < width; i++) {
        uint64_t byte = offset + (first + i) / 8;
        if (byte < data->bytes.length &&
            (unsigned char)data->bytes.bytes[byte] >> (first + i) % 8 & 1)
            value |= (Wide)1 << i;
    }
    return wrap_integer(&(Type){.width = (uint8_t)width, .is_signed = is_signed}, value);
}

bool data_read(const Data *data, uint64_t offset, const Type *type, const Member *bit_field,
               Constant *value) {
    for (uint32_t i = 0; i < data->addresses.count; i++) {
        const DataAddress *address = &data->addresses.items[i];
        if (overlaps(address, offset, bit_field ? 1 : type->size)) {
            *value = (Constant){
                CONSTANT_ADDRESS, (Wide)address->addend, {0, 0}, address->target, address->minus};
            return address->offset == offset && address->size == type->size && !bit_field &&
                   !type_is_floating(type);
        }
    }
    if (type_is_floating(type)) {
        Wide bits = read_bits(data, offset, 0, 8 * (unsigned)type->size, false);
        *value =
            (Constant){.kind = CONSTANT_FLOAT, .bits = {(uint64_t)bits, (uint64_t)(bits >> 64)}};
    } else {
        *value = (Constant){
            .integer = read_bits(data, offset, bit_field ? bit_field->bit_offset : 0,
                                 bit_field ? bit_field->bit_width : type->width, type->is_signed)};
    }
    return true;
}
