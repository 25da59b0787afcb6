// How the command fails: the function that finds a fault reports it, and its callers pass the exit
// status up.

#ifndef MIDGE_CLI_STATUS_H
#define MIDGE_CLI_STATUS_H

#include "base/common.h"
#include "midge/midge.h"

typedef enum cli_status {
    CLI_OK = 0,
    CLI_FAILED = 1,
    CLI_USAGE = 2,     // The command line is wrong.
    CLI_DIFFERENT = 3, // `compare` has found a difference.
} cli_status;

// Returns from the calling function if `call` fails.
#define CLI_TRY(call)                                                                              \
    do {                                                                                           \
        const cli_status tried = (call);                                                           \
        if (tried != CLI_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

// Flushes stdout. Returns 0, or the errno of its first failure, which main reports.
int flush_output(void);

// Prints one line on stderr, from any thread. The arguments may hold any bytes.
MIDGE_PRINTF(1, 2) void complain(const char *format, ...);

#define fail(...) (complain(__VA_ARGS__), (cli_status)CLI_FAILED)
#define fail_usage(...) (complain(__VA_ARGS__), (cli_status)CLI_USAGE)

// Reports an error from the library. A bad argument can only have come from the command line.
static inline cli_status fail_with(const midge_error *error) {
    complain("%s", error->message);
    return error->status == MIDGE_ERROR_ARGUMENT ? CLI_USAGE : CLI_FAILED;
}

_Noreturn void exit_out_of_memory(void);

// Returns zeroed memory, to be given to free. These three functions exit if out of memory.
void *allocate(size_t count, size_t item_size);

// Resizes an array. The new items are not zeroed.
void *reallocate(void *items, size_t count, size_t item_size);

// Returns the array of `count` items with room for one more. The capacity is inferred from `count`,
// so the array must have grown from NULL through this function alone.
void *make_room(void *items, size_t count, size_t item_size);

#endif
