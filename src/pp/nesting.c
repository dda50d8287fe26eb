// Keeping memory linear when macro calls nest deeply in one another's arguments. Each level would
// otherwise hold its own copy of all that lies inside it, before and after expansion.
#include "pp/state.h"

enum { SPARE_LISTS_SEARCHED = 8 };

// The levels fill their lists one after another on the way out, so the storage that an inner one
// has let go serves the next.
void grow_list(Preprocessor *pp, TokenList *list, size_t extra) {
    uint32_t spares = pp->spare_lists.count;
    for (uint32_t i = 1; i <= MIN(spares, SPARE_LISTS_SEARCHED); i++) {
        TokenList *spare = pp->spare_lists.items[spares - i];
        if (spare->capacity < list->count + extra)
            continue;
        TokenList small = *list;
        if (small.count)
            memcpy(spare->items, small.items, small.count * sizeof(Token));
        *list = (TokenList){spare->items, small.count, spare->capacity};
        *spare = (TokenList){small.items, 0, small.capacity};
        return;
    }
    RESERVE(&pp->arena, list, extra + extra / 2); // so that it fits the next levels too
}

// The outer argument's tokens were spaced and marked when they were collected, so they equal the
// copies, but for the commas between the arguments.
void borrow_arguments(Preprocessor *pp, MacroCall *call, TokenList *view) {
    uint32_t count = pp->arguments.count - call->first_argument;
    uint32_t length = call->raw->count + count - 1;
    call->raw->count = 0;
    if (!view)
        return;
    for (uint32_t i = 0; i < count; i++) {
        pp->arguments.items[call->first_argument + i].start += i;
        pp->arguments.items[call->first_argument + i].end += i;
    }
    *view = (TokenList){(Token *)LAST(&pp->contexts).next - 1 - length, length, length};
    call->raw = view;
}
