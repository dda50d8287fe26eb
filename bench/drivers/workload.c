// The drivers' `main`, which prints the checksum of a run, and the makers of their data.
//
//   PROGRAM [PERCENT]
#include "workload.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_COUNT = 4096, LONGEST_WORD = 11, LONGEST_PIECE = 64 };

static uint64_t random_state = 1;
static uint64_t checksum;
static char words[WORD_COUNT][LONGEST_WORD + 1];

uint32_t random_below(uint32_t limit) {
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    return (random_state >> 32) * limit >> 32;
}

const char *random_word(void) {
    char *word = words[random_below(WORD_COUNT >> random_below(10))];
    if (!word[0]) {
        for (int i = random_below(LONGEST_WORD - 1) + 1; i >= 0; i--)
            word[i] = "etaoinshrdlcumwfgypbvkjxqz"[random_below(random_below(26) + 1)];
    }
    return word;
}

char *random_text(size_t size) {
    char *text = allocate(size + LONGEST_PIECE);
    for (size_t used = 0; used < size;) {
        uint32_t choice = random_below(32);
        if (choice == 0) {
            used += sprintf(text + used, "%u.\n", random_below(100000));
        } else if (choice < 3 && used > 1000) {
            size_t length = random_below(LONGEST_PIECE);
            memcpy(text + used, text + used - LONGEST_PIECE - random_below(used - 1000), length);
            used += length;
        } else {
            used = stpcpy(text + used, random_word()) - text;
            text[used++] = ' ';
        }
    }
    return text;
}

void *allocate(size_t size) {
    void *memory = calloc(size, 1);
    require(memory != NULL);
    return memory;
}

void require(bool holds) {
    if (!holds)
        abort();
}

void sum_number(uint64_t number) {
    checksum = ((checksum ^ number) + (checksum >> 29)) * 0x9e3779b97f4a7c15 + 1;
}

void sum_bytes(const void *bytes, size_t size) {
    const unsigned char *next = bytes;
    for (uint64_t word; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        sum_number(word);
    }
    while (size-- > 0)
        sum_number(*next++);
}

int main(int count, char **arguments) {
    run(count > 1 ? (int)strtol(arguments[1], NULL, 10) : 100);
    printf("%016" PRIx64 "\n", checksum);
    return 0;
}
