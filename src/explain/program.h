// The program that the build links in memory, and what its loader is left to do.
#pragma once

#include "explain/examine.h"

// A relocation for the dynamic linker.
typedef struct {
    const char *symbol; // or NULL
    bool is_for_plt;
} LoaderJob;

struct Linked {
    LinkRecord record;
    ElfFile file;
    Map jobs; // by address
};

// Returns NULL if there is none for the word at `address`.
const LoaderJob *loader_job_at(const Linked *program, uint64_t address);

// Returns what the link made of a unit's object.
const RecordedObject *record_of(const Linked *program, const ExaminedObject *object);

// Writes the part that follows calls into libraries, under each way of binding them.
void tell_calls(Explanation *explanation);
