// Stacks that are deep enough for the limits on nesting.
#pragma once

#include "base/fail.h"

// Every thread has this much stack, which is what the limits on nesting are measured against.
enum { STACK_BYTES = 100 << 20, STACK_GUARD_BYTES = 1 << 20 };

typedef struct {
    char *bottom; // NULL if there is no memory for it
    size_t size;
} Stack;

Stack stack_create(size_t size);
void stack_destroy(Stack stack);
// Does as `attempt` does, on `stack`.
bool stack_attempt(Stack stack, void (*work)(void *), void *argument, Failure *failure);
