// The image of a static object.
#include "c/data.h"

#include "base/fail.h"

#include <stdlib.h>

enum { LONGEST_ADDRESS = 8 };

// How many of the `size` bytes at `offset` are stored, and not merely implied zeros.
static uint64_t stored_size(const Data *data, uint64_t offset, uint64_t size) {
    return offset < data->bytes.length ? MIN(size, data->bytes.length - offset) : 0;
}

static void index_address(Data *data, uint32_t index) {
    uint64_t offset = data->addresses.items[index].offset;
    if (offset >= data->starts.count) {
        uint64_t extra = offset + 1 - data->starts.count;
        RESERVE(data->bytes.arena, &data->starts, extra);
        memset(data->starts.items + data->starts.count, 0, extra * sizeof *data->starts.items);
        data->starts.count += extra;
    }
    data->starts.items[offset] = index + 1;
}

// Returns the first address that lies partly between `from` and `end`, or NULL.
static DataAddress *find_address(Data *data, uint64_t from, uint64_t end) {
    if (data->addresses.count == 0 || from >= MIN(end, data->bytes.length))
        return NULL;
    if (data->starts.count == 0) {
        for (uint32_t i = 0; i < data->addresses.count; i++)
            index_address(data, i);
    }
    for (uint64_t at = from - MIN(from, LONGEST_ADDRESS - 1); at < MIN(end, data->starts.count);
         at++) {
        uint32_t start = data->starts.items[at];
        if (start && at + data->addresses.items[start - 1].size > from)
            return &data->addresses.items[start - 1];
    }
    return NULL;
}

bool data_is_zero(Data *data, uint64_t offset, uint64_t size) {
    for (uint64_t i = stored_size(data, offset, size); i-- > 0;) {
        if (data->bytes.bytes[offset + i])
            return false;
    }
    return !find_address(data, offset, offset + size);
}

void data_clear(Data *data, uint64_t offset, uint64_t size) {
    if (LIKELY(offset >= data->bytes.length))
        return;
    memset(data->bytes.bytes + offset, 0, stored_size(data, offset, size));
    DataAddress *address;
    for (uint64_t from = offset; (address = find_address(data, from, offset + size));) {
        from = address->offset + address->size;
        data->starts.items[address->offset] = 0;
        *address = data->addresses.items[--data->addresses.count];
        if (address < data->addresses.items + data->addresses.count)
            index_address(data, (uint32_t)(address - data->addresses.items));
    }
}

static char *bytes_at(Data *data, uint64_t offset, uint64_t size) {
    if (offset + size > LARGEST_IMAGE)
        fail("an object has initial values past its first %d GiB", (int)(LARGEST_IMAGE >> 30));
    if (offset + size > data->bytes.length)
        buffer_fill(&data->bytes, 0, offset + size - data->bytes.length);
    return data->bytes.bytes + offset;
}

void data_append_integer(Data *data, uint64_t offset, uint64_t size, uint64_t value) {
    if (offset > data->bytes.length)
        bytes_at(data, offset, 0);
    memcpy(buffer_reserve(&data->bytes, sizeof value), &value, sizeof value);
    data->bytes.length += size;
}

void data_write_bytes(Data *data, uint64_t offset, Str bytes) {
    data_clear(data, offset, bytes.length);
    if (bytes.length > 0)
        memcpy(bytes_at(data, offset, bytes.length), bytes.text, bytes.length);
}

static void add_address(Data *data, DataAddress address) {
    bytes_at(data, address.offset, address.size);
    if (data->addresses.capacity == 0) { // many objects are one pointer
        data->addresses.items = NEW(data->bytes.arena, DataAddress);
        data->addresses.capacity = 1;
    }
    PUSH(data->bytes.arena, &data->addresses, address);
    if (data->starts.count > 0)
        index_address(data, data->addresses.count - 1);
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

void data_copy(Data *data, uint64_t offset, Data *source, uint64_t source_offset, uint64_t size) {
    data_clear(data, offset, size);
    uint64_t stored = stored_size(source, source_offset, size);
    if (stored > 0) {
        char *bytes = bytes_at(data, offset, stored);
        memcpy(bytes, source->bytes.bytes + source_offset, stored);
    }
    const DataAddress *found;
    for (uint64_t from = source_offset;
         (found = find_address(source, from, source_offset + size));) {
        DataAddress address = *found;
        from = address.offset + address.size;
        address.offset += offset - source_offset;
        add_address(data, address);
    }
}

static int compare_addresses(const void *left, const void *right) {
    uint64_t a = ((const DataAddress *)left)->offset;
    uint64_t b = ((const DataAddress *)right)->offset;
    return THREE_WAY(a, b);
}

void data_finish(Data *data) {
    DataAddress *addresses = data->addresses.items;
    bool is_sorted = true;
    for (uint32_t i = 1; i < data->addresses.count; i++)
        is_sorted &= addresses[i - 1].offset < addresses[i].offset;
    if (!is_sorted)
        qsort(addresses, data->addresses.count, sizeof *addresses, compare_addresses);
    data->starts.count = 0;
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

bool data_read(Data *data, uint64_t offset, const Type *type, const Member *bit_field,
               Constant *value) {
    const DataAddress *address = find_address(data, offset, offset + (bit_field ? 1 : type->size));
    if (address) {
        *value = (Constant){
            CONSTANT_ADDRESS, (Wide)address->addend, {0, 0}, address->target, address->minus};
        return address->offset == offset && address->size == type->size && !bit_field &&
               !type_is_floating(type);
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
