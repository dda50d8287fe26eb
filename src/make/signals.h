// Signals. While commands run, those that would end make are held and read as data, so that
// cleaning up is ordinary code. At other times they end it at once.
#pragma once

#include "base/core.h"

#include <signal.h>

typedef struct {
    sigset_t held;
    int descriptor; // readable when a child has ended or an interrupt has come; 0 until first held
} Signals;

typedef struct {
    int number;            // 0 if none has come
    bool is_from_terminal; // so that the children have had it too
} Interrupt;

void signals_hold(Signals *signals);
void signals_release(const Signals *signals);
// Reads all that has arrived, without waiting.
Interrupt signals_read(const Signals *signals);

// From now on, the children of a child that ends become this process's own.
void orphans_adopt(void);
// Ends them.
void orphans_end(void);

// Ends this process by the signal.
_Noreturn void signals_die(int number);
