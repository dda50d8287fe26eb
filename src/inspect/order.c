// Sorting by numbers and by names. C++ names share long beginnings, which a sort that compares
// strings reads again and again. Here eight bytes of each name are sorted as a number, and only the
// names that tie go on to the next eight.
#include "inspect/order.h"

enum { SHORTEST_MERGED = 12, KEY_BYTES = sizeof(uint64_t) };

static void insertion_sort(OrderItem *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        OrderItem item = items[i];
        size_t place = i;
        for (; place != 0 && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static void merge_sort(OrderItem *items, size_t count, OrderItem *spare) {
    if (count < SHORTEST_MERGED) {
        insertion_sort(items, count);
        return;
    }
    size_t half = count / 2;
    merge_sort(items, half, spare);
    merge_sort(items + half, count - half, spare);
    if (items[half - 1].key <= items[half].key)
        return;
    const OrderItem *left = memcpy(spare, items, half * sizeof *items), *left_end = left + half;
    const OrderItem *right = items + half, *right_end = items + count;
    // Which side comes next cannot be predicted, so it is not a branch.
    while (left != left_end && right != right_end) {
        bool takes_right = right->key < left->key;
        *items++ = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
    memcpy(items, left, (size_t)(left_end - left) * sizeof *items);
}

static OrderItem *spare_items(Arena *arena, size_t count) {
    return arena_allocate(arena, count / 2 * sizeof(OrderItem));
}

void order_by_key(Arena *arena, OrderItem *items, size_t count) {
    merge_sort(items, count, spare_items(arena, count));
}

static uint64_t key_of_name(const Str *name, size_t depth) {
    uint64_t key = 0;
    if (depth + KEY_BYTES <= name->length) {
        memcpy(&key, name->text + depth, KEY_BYTES);
        return __builtin_bswap64(key);
    }
    for (size_t i = depth; i < name->length; i++)
        key |= (uint64_t)(uint8_t)name->text[i] << 8 * (KEY_BYTES - 1 - (i - depth));
    return key;
}

// The names agree in their first `depth` bytes. `flip` is all ones to reverse the order.
static void sort_names(OrderItem *items, size_t count, size_t depth, uint64_t flip,
                       OrderItem *spare) {
    for (bool all_tie = true; all_tie; depth += KEY_BYTES) {
        for (size_t i = 0; i < count; i++) {
            items[i].key = key_of_name(items[i].subject, depth) ^ flip;
            all_tie &= items[i].key == items[0].key;
        }
        if (all_tie && items[0].key == flip)
            return;
    }
    merge_sort(items, count, spare);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && items[end].key == items[start].key)
            end++;
        if (end - start > 1)
            sort_names(items + start, end - start, depth, flip, spare);
    }
}

// Returns text whose bytes sort as the locale sorts `name`.
static Str collation_key(Arena *arena, const Str *name) {
    size_t length = strxfrm(NULL, name->text, 0);
    char *key = arena_allocate(arena, length + 1);
    return (Str){key, strxfrm(key, name->text, length + 1)};
}

void order_by_name(Arena *arena, OrderItem *items, size_t count, bool is_reversed, bool collates) {
    typedef struct {
        Str key;
        const void *subject;
    } Collated;
    if (count < 2)
        return;
    for (size_t i = 0; collates && i < count; i++) {
        Collated collated = {collation_key(arena, items[i].subject), items[i].subject};
        items[i].subject = arena_copy(arena, &collated, sizeof collated);
    }
    sort_names(items, count, 0, is_reversed ? UINT64_MAX : 0, spare_items(arena, count));
    for (size_t i = 0; collates && i < count; i++)
        items[i].subject = ((const Collated *)items[i].subject)->subject;
}
