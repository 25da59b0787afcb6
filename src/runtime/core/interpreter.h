// The parts of the interpreter that are the same on the heap and in a caller's buffer.

#ifndef MIDGE_RUNTIME_CORE_INTERPRETER_H
#define MIDGE_RUNTIME_CORE_INTERPRETER_H

#include "plan/plan.h"

// The functions of an interpreter on the heap. They are called through pointers, so that firmware
// does not link them.
typedef struct midge_heap_hooks {
    midge_status (*invoke)(midge_interpreter *self, midge_observer *observer, midge_error *error);
    void (*reset)(midge_interpreter *self);
    void (*free)(midge_interpreter *self);
    const midge_graph *(*graph)(const midge_interpreter *self);
    // See midge_show_binding in runtime/heap/binding.h.
    void (*show_binding)(const midge_interpreter *self, ptrdiff_t port, midge_tensor *tensor);
} midge_heap_hooks;

struct midge_interpreter {
    MIDGE_WIDE(const midge_heap_hooks *, on_heap); // NULL in a caller's buffer.
    midge_file file;
    int32_t signature; // Or MIDGE_NO_SIGNATURE.
    atomic_bool cancelled;
    bool is_for_npu; // As in midge_memory. Only set in a caller's buffer.
};

// What a reset needs to know about one cell of the state.
typedef struct midge_cell_extent {
    uint32_t offset; // In MIDGE_REGION_DERIVED.
    uint32_t bytes;
    int32_t initial; // The byte that a reset fills the cell with, or -1 to leave it alone.
} midge_cell_extent;

// An interpreter in a caller's buffer. The graph is discarded after planning, and only this
// remains.
typedef struct midge_buffer_interpreter {
    midge_interpreter base;
    MIDGE_WIDE(const midge_step *, steps);
    MIDGE_WIDE(const midge_region *, regions);
    MIDGE_WIDE(const struct midge_kernels *, kernels);
    MIDGE_WIDE(const midge_custom_operator *const *, custom_operators);
    MIDGE_WIDE(midge_cleanup *, cleanups);
    uint32_t cells_offset; // Where the array of midge_cell_extent is in MIDGE_REGION_DERIVED.
    uint32_t cell_count;
    // The next two sizes also cover the earlier interpreters that this one shares activations with.
    uint32_t lasting_bytes;      // Used at the start of the buffer.
    uint32_t activation_bytes;   // Used at the end of the buffer.
    midge_tensor_record ports[]; // The inputs, and then the outputs.
} midge_buffer_interpreter;

static inline const midge_cell_extent *midge_cells_of(const midge_buffer_interpreter *self) {
    return (const void *)(self->regions[MIDGE_REGION_DERIVED].base + self->cells_offset);
}

// A plan in a caller's buffer, with all that it was made from. Its members point to each other.
typedef struct midge_buffer_plan {
    midge_settings settings;
    midge_state state;
    int32_t signature;
    const midge_shape *input_shapes;
    const midge_buffer_interpreter *earlier; // From share_activations_with. May be NULL.
    midge_graph graph;
    midge_plan plan;
} midge_buffer_plan;

// The first half of midge_build_in_buffer. The caller runs memory->cleanups.
midge_status midge_plan_in_buffer(midge_file file, const midge_options *given,
                                  struct midge_recorder *recorder, midge_memory *memory,
                                  midge_buffer_plan *planned, midge_error *error);

// Plans a checked file in `memory`, a caller's buffer. On failure, memory->peak is the size to try
// next, and `is_exact` says whether that size is sure to be enough. A plan with a recorder is for
// printing as C, and ignores the file's offline memory plan unless it is for an NPU.
midge_status midge_build_in_buffer(midge_file file, const midge_options *given,
                                   struct midge_recorder *recorder, midge_memory *memory,
                                   bool *is_exact, midge_interpreter **interpreter,
                                   midge_error *error);

// Zeroes an input, so that an invoke before the inputs are set reads no uninitialised memory.
// Strings and variables are left alone.
void midge_clear_input(const midge_subgraph *subgraph, const midge_tensor *input);

#endif
