// The files of page/ are part of the program. Here the data goes between their two halves.
#include "base/buffer.h"

// Made by scripts/embed-page. It defines `page_before_data` and `page_after_data`.
#include "explain_page.inc"

Str explain_page(Arena *arena, Str json) {
    Buffer page = {.arena = arena};
    buffer_text(&page, page_before_data);
    for (size_t i = 0; i < json.length; i++) {
        if (json.text[i] == '<')
            buffer_text(&page, "\\u003c");
        else
            buffer_byte(&page, json.text[i]);
    }
    buffer_text(&page, page_after_data);
    return buffer_contents(&page);
}
