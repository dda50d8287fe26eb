// What reaches the user: make's own text, output that -O holds back, the notes on entering and
// leaving a folder, and the progress line.
#pragma once

#include "make/make.h"

// Where output is held back. A zeroed one is empty, and has no files yet.
typedef struct {
    int files[2]; // for standard output and error; one file twice if those are the same
} Capture;

struct Console {
    Capture *capture; // takes make's own text, if not NULL
    bool has_entered;
    bool shows_progress;
};

// The function for `make->write`.
void console_write(Make *make, int descriptor, Str text);
// Prepares for a command, and says where its standard output and error go.
void console_streams(Make *make, int *output, int *error);
// Writes out all that `capture` holds, in one piece, and closes its files.
void console_release(Make *make, Capture *capture);
void console_show_progress(Make *make, uint32_t done, uint32_t total);
void console_hide_progress(Make *make);
// Says that the folder is being left, if it was said to be entered.
void console_leave(Make *make);
