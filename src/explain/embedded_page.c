// The files of page/ are part of the program. Here the data goes between their two halves.
#include "explain/explain.h"

#include "base/output.h"

// Made by scripts/embed-page. It defines `page_before_data` and `page_after_data`.
#include "explain_page.inc"

void explain_write_page(Arena *arena, const char *path, Str json) {
    enum { PIECE = 1 << 20 };
    Output *output = output_open(arena, path, OUTPUT_DATA);
    Buffer piece = {.arena = arena};
    buffer_text(&piece, page_before_data);
    // Only a string can hold a '<', and without one nothing can end a script or begin a comment.
    for (size_t i = 0; i < json.length; i++) {
        if (json.text[i] == '<')
            buffer_text(&piece, "\\u003c");
        else
            buffer_byte(&piece, json.text[i]);
        if (piece.length >= PIECE) {
            output_write(output, buffer_contents(&piece));
            piece.length = 0;
        }
    }
    buffer_text(&piece, page_after_data);
    output_write(output, buffer_contents(&piece));
    output_commit(output);
}
