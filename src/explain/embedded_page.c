// The files of page/ are part of the program. Here the data goes between their two halves.
#include "explain/explain.h"

// Made by scripts/embed-page. It defines `page_before_data` and `page_after_data`.
#include "explain_page.inc"

Str explain_page(Arena *arena, Str data) {
    Buffer page = {.arena = arena};
    buffer_text(&page, page_before_data);
    buffer_str(&page, data);
    buffer_text(&page, page_after_data);
    return buffer_contents(&page);
}
