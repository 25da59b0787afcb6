// A *function* is one signature of a compiled model: its shapes, its plan and its bound buffers.

#ifndef MIDGE_LITERT_FUNCTION_H
#define MIDGE_LITERT_FUNCTION_H

#include "buffer.h"
#include "midge/binding.h"
#include "model.h"
#include "support.h"

// What the functions of one compiled model share.
typedef struct lrt_planner {
    midge_model *model;
    midge_options options; // Its share_state_with is any interpreter that has been made.
    lrt_text *log;         // May be NULL.
} lrt_planner;

typedef struct lrt_port_state {
    size_t serial; // Of the buffer that it has, or 0.
    // A buffer can be bound to only one input, and a tensor to only one output buffer. Where one of
    // them comes a second time, each run copies the data. Strings are always copied.
    bool is_copied;
    LiteRtTensorBufferRequirements requirements; // NULL until they are asked for.
} lrt_port_state;

typedef struct lrt_function {
    LiteRtSignature signature;
    lrt_port_state *ports[LRT_SIDES];
    midge_shape *input_shapes;
    midge_interpreter *interpreter; // NULL until it is needed.
    bool is_planned;                // The plan is for `input_shapes`.
    bool has_copies;
    midge_bound_buffer *declared; // The plan's bound buffers.
    size_t declared_count;
    midge_bound_buffer *wanted; // Room to list the next ones.
} lrt_function;

// `function` starts zeroed. Free it even if this fails.
LiteRtStatus lrt_function_start(lrt_function *function, LiteRtSignature signature);
void lrt_function_free(lrt_function *function);

LiteRtStatus lrt_resize(lrt_planner *planner, lrt_function *function, size_t input,
                        const midge_shape *shape, bool is_strict);

// An input's or output's type at the current shapes.
LiteRtStatus lrt_port_type(lrt_planner *planner, lrt_function *function, int side, size_t position,
                           LiteRtRankedTensorType *type);

// Plans for these buffers if necessary, and binds them. There is one for each input and output.
LiteRtStatus lrt_bind(lrt_planner *planner, lrt_function *function,
                      const LiteRtTensorBuffer *const buffers[LRT_SIDES]);

// These copy the data of the ports that are not bound, before and after a run.
LiteRtStatus lrt_copy_inputs(const lrt_planner *planner, const lrt_function *function,
                             const LiteRtTensorBuffer *buffers);
LiteRtStatus lrt_copy_outputs(const lrt_planner *planner, const lrt_function *function,
                              const LiteRtTensorBuffer *buffers);

// Reports Midge's error, and returns the status that LiteRT would.
LiteRtStatus lrt_run_failure(const lrt_planner *planner, const midge_error *error);

#endif
