// What the drivers share. Each defines `run`, which gives one library work like its users' and
// feeds the results to the checksum.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A `percent` of 100 takes about a third of a second.
void run(int percent);

// The same sequence in every run.
uint32_t random_below(uint32_t limit);
// A word of a made-up language, in which a few are common and most are rare.
const char *random_word(void);
// Lines of such words, with numbers and repeated phrases, that compress about as prose does.
char *random_text(size_t size);

void *allocate(size_t size);
void require(bool holds);
void sum_number(uint64_t number);
void sum_bytes(const void *bytes, size_t size);
