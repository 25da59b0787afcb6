// Plays a scenario again and again, with a fault at each place in turn.

#ifndef MIDGE_TESTS_SWEEP_H
#define MIDGE_TESTS_SWEEP_H

#include "unit.h"

#include <stdbool.h>

typedef struct scenario {
    void (*play)(const void *argument); // Makes with STEP each call that can fail.
    void (*clean_up)(void);             // Frees what it has made, however far it got.
    const void *argument;
    bool falls_back; // A call may work in spite of a fault, by doing without a delegate.
} scenario;

// Refuses each allocation and each thread, in two ways. If that request alone is refused, its call
// has to fail and then work when it is repeated, and the results have to be the usual ones. If all
// later ones are refused too, the scenario ends at that call. Neither way may leak.
void sweep_faults(const scenario *self);

// What a scenario should give as the option of that name.
extern size_t max_memory;

// Raises max_memory to the figure in each error, until the scenario gets through with the usual
// results. The heap may never pass it by more than `overhead`.
void sweep_budgets(const scenario *self, size_t overhead);

// `message` is what a failure leaves, or NULL if the call has no way to give one.
#define STEP(has_worked, message)                                                                  \
    do {                                                                                           \
    } while (must_repeat(has_worked, message, #has_worked))

bool must_repeat(bool has_worked, const char *message, const char *call);

// Adds to the scenario's results.
void observe(const void *bytes, size_t size);

#endif
