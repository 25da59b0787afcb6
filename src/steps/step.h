// A step is the unit of a plan: a kind, its parameters and its operands.

#ifndef MIDGE_STEPS_STEP_H
#define MIDGE_STEPS_STEP_H

// Newlib's <stdatomic.h>, which Clang uses, needs the types of <stdint.h> without including it.
#include <stdint.h>

#include <stdatomic.h>

#include "base/parallel.h"
#include "midge/midge.h"

// An operand is an offset in a region, not an address, so a plan works wherever its memory is.
typedef struct midge_operand {
    uint32_t region;
    uint32_t offset;
} midge_operand;

enum {
    MIDGE_REGION_NONE, // An omitted operand, whose address is NULL.
    MIDGE_REGION_FILE,
    MIDGE_REGION_DERIVED, // Constants computed into a caller's buffer.
    MIDGE_REGION_ACTIVATIONS,
    // On the heap, further regions follow: one for each derived constant, and one for the
    // activations of each range of nodes that is planned during a run.
    MIDGE_FIXED_REGIONS,
};

typedef struct midge_region {
    MIDGE_WIDE(uint8_t *, base);
} midge_region;

void *midge_address(const midge_region *regions, midge_operand operand);

static inline midge_operand midge_operand_plus(midge_operand operand, size_t bytes) {
    return (midge_operand){operand.region, operand.offset + (uint32_t)bytes};
}

// What all the steps of a run share.
typedef struct midge_context {
    const midge_region *regions;
    // The table of vector kernels. NULL unless a back end has asked for it.
    const struct midge_kernels *kernels;
    midge_parallel *parallel;     // NULL for one thread.
    const atomic_bool *cancelled; // This pointer and the three after it may be NULL.
    struct midge_observer *observer;
    const midge_custom_operator *const *custom_operators;
    midge_error *error;
} midge_context;

// What a run function gets.
typedef struct midge_call {
    const void *params;
    const midge_operand *operands;
    const midge_context *context;
    const struct midge_step *following; // Where the step's block starts, if it has one.
    // The row to compute, if the step that owns this step's block runs it row by row. Otherwise
    // NULL.
    const int32_t *row;
} midge_call;

static inline void *midge_call_operand(const midge_call *call, size_t position) {
    return midge_address(call->context->regions, call->operands[position]);
}

// On a core without atomic instructions, such as a Cortex-M0, Clang would call functions that no
// library there has. A plain access to one byte is atomic on such a core.
#if defined(__clang__) && __CLANG_ATOMIC_BOOL_LOCK_FREE < 2
#define MIDGE_READ_FLAG(flag) (*(const volatile bool *)(flag))
#define MIDGE_WRITE_FLAG(flag, value) (*(volatile bool *)(flag) = (value))
#else
#define MIDGE_READ_FLAG(flag) atomic_load_explicit(flag, memory_order_relaxed)
#define MIDGE_WRITE_FLAG(flag, value) atomic_store_explicit(flag, value, memory_order_relaxed)
#endif

static inline bool midge_is_cancelled(const midge_context *context) {
    return context->cancelled && MIDGE_READ_FLAG(context->cancelled);
}

// Returns false once the run is cancelled. A step that may take much longer than one pass over its
// operands polls this, and returns early without an error. The run loop then reports the
// cancellation.
static inline bool midge_should_continue(const midge_call *call) {
    return !midge_is_cancelled(call->context);
}

// Each kind documents its parameters, which are plain data of fixed width, and its operands.
typedef struct midge_step_kind {
    // Neither allocates nor checks shapes. Only bad data can make it fail.
    midge_status (*run)(const midge_call *call);
    const char *name; // The kind's C symbol is "midge_step_" followed by this name.
    uint8_t operand_count;
    // Whether the step owns a block: a number of following steps that only this step may run. If
    // so, its parameters start with that number as a uint32_t.
    bool has_block;
    // For profiles: the name of the inner kernel, where a table of kernels supplies one.
    const char *(*kernel_name)(const struct midge_kernels *kernels);
} midge_step_kind;

enum { MIDGE_NODE_BITS = 20, MIDGE_OPCODE_BITS = 11 };

// The members that every step starts with. A plan printed as C declares a struct for each step:
// these members, then the operands and parameters at their exact size.
#define MIDGE_STEP_HEAD                                                                            \
    MIDGE_WIDE(const midge_step_kind *, kind);                                                     \
    MIDGE_WIDE(struct midge_step *, next);                                                         \
    uint32_t node : MIDGE_NODE_BITS; /* Its node in the outermost subgraph. */                     \
    /* In a called subgraph, 1 + the opcode index of the inner node. Otherwise 0. */               \
    uint32_t inner_opcode : MIDGE_OPCODE_BITS

typedef struct midge_step {
    MIDGE_STEP_HEAD;
    midge_operand operands[]; // The step's parameters follow the operands in memory.
} midge_step;

static inline size_t midge_step_params_offset(const midge_step_kind *kind) {
    return offsetof(midge_step, operands) + kind->operand_count * sizeof(midge_operand);
}

static inline const void *midge_step_params(const midge_step *step) {
    return (const uint8_t *)step + midge_step_params_offset(step->kind);
}

// A callback that is called after each step has run.
typedef struct midge_observer {
    void (*step_done)(struct midge_observer *self, const midge_step *step,
                      const midge_context *context);
} midge_observer;

// Runs `count` steps, or fewer if the list ends. Steps inside blocks count towards `count`. If a
// step fails, error->node holds its `node` in the low MIDGE_NODE_BITS bits and its `inner_opcode`
// above them.
midge_status midge_run_block(const midge_step *first, uint32_t count, const midge_context *context);

// Like midge_run_block, but runs to the end of the list.
midge_status midge_run_steps(const midge_step *first, const midge_context *context);

#endif
