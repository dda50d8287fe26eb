// An everyday program of a hundred lines: prints the commonest words of its input files.
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUCKETS = 4096, LONGEST_WORD = 64, MOST_WORDS = 1 << 16 };

typedef struct Word {
    struct Word *next;
    unsigned count;
    char text[LONGEST_WORD];
} Word;

static Word *buckets[BUCKETS];
static Word words[MOST_WORDS];
static size_t word_count;

static uint32_t hash(const char *text) {
    uint32_t value = 2166136261U;
    for (; *text; text++)
        value = (value ^ (unsigned char)*text) * 16777619U;
    return value;
}

static void count_word(const char *text) {
    assert(strlen(text) < LONGEST_WORD);
    Word **bucket = &buckets[hash(text) % BUCKETS];
    for (Word *word = *bucket; word; word = word->next) {
        if (strcmp(word->text, text) == 0) {
            word->count++;
            return;
        }
    }
    if (word_count == MOST_WORDS) {
        fputs("too many different words\n", stderr);
        exit(EXIT_FAILURE);
    }
    Word *word = &words[word_count++];
    *word = (Word){.next = *bucket, .count = 1};
    snprintf(word->text, sizeof word->text, "%s", text);
    *bucket = word;
}

static bool count_file(const char *path, bool folds_case) {
    FILE *file = fopen(path, "r");
    if (!file) {
        fprintf(stderr, "%s: %s\n", path, strerror(errno));
        return false;
    }
    char text[LONGEST_WORD];
    size_t length = 0;
    int character;
    do {
        character = getc(file);
        if (isalpha(character) && length < sizeof text - 1) {
            text[length++] = (char)(folds_case ? tolower(character) : character);
        } else if (length != 0) {
            text[length] = '\0';
            count_word(text);
            length = 0;
        }
    } while (character != EOF);
    return fclose(file) == 0;
}

static int by_count(const void *first, const void *second) {
    const Word *a = first;
    const Word *b = second;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return strcmp(a->text, b->text);
}

int main(int count, char **arguments) {
    bool folds_case = false;
    size_t shown = 10;
    for (int option; (option = getopt(count, arguments, "in:")) != -1;) {
        if (option == 'i')
            folds_case = true;
        else if (option == 'n')
            shown = strtoul(optarg, NULL, 10);
        else
            return EXIT_FAILURE;
    }
    for (int i = optind; i < count; i++) {
        if (!count_file(arguments[i], folds_case))
            return EXIT_FAILURE;
    }
    qsort(words, word_count, sizeof words[0], by_count);
    for (size_t i = 0; i < shown && i < word_count; i++)
        printf("%7u %s\n", words[i].count, words[i].text);
    return EXIT_SUCCESS;
}
