// Runs a language model's signatures on one cache.

#ifndef MIDGE_GENERATE_RUNNER_H
#define MIDGE_GENERATE_RUNNER_H

#include "language_model.h"
#include "masks.h"

// A signature with its interpreter, which is made when it is first needed.
typedef struct lm_plan {
    const lm_signature *signature;
    midge_interpreter *interpreter;
    int32_t length; // How many tokens the interpreter takes, or 0 while there is none.
} lm_plan;

typedef struct lm_runner {
    const midge_lm *lm;
    midge_options options;
    const midge_profiler *profiler; // May be NULL.
    int32_t padding_token;          // -1 if chunks must not be padded.
    lm_cache cache;
    midge_interpreter *embedders[LM_EMBEDDER_COUNT];
    lm_plan decode;
    lm_plan prefills[LM_MAX_SIGNATURES];
    bool can_shorten; // True until the longest prefill has refused to take fewer tokens.
    atomic_bool is_cancelled;
    _Atomic(midge_interpreter *) running;
} lm_runner;

// Starts a zeroed runner. Release it even if this fails.
midge_status midge_lm_start_runner(lm_runner *runner, const midge_lm *lm,
                                   const midge_generator_options *options, midge_error *error);
void midge_lm_release_runner(lm_runner *runner);

// Makes or resizes a plan's interpreter for a number of tokens. On failure nothing changes.
midge_status midge_lm_plan(lm_runner *runner, lm_plan *plan, int32_t length, midge_error *error);

// Fills the inputs, and runs a plan that has the chunk's length.
midge_status midge_lm_run(lm_runner *runner, const lm_plan *plan, const lm_chunk *chunk,
                          midge_error *error);

midge_status midge_lm_check_cancelled(lm_runner *runner, midge_error *error);

#endif
