#include "compare/lockstep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "profile/layers.h"

// The profiler's hook is called after each step, and a node may have several steps. So one invoke
// counts each node's steps, and a second invoke acts after each node's last step.
typedef struct {
    uint64_t steps_left;
    size_t first_pair;
    size_t pair_count;
} node_state;

typedef struct {
    bool is_measured;
    // Copies that last until the pair is measured, if the precise side must run again.
    void *result;   // What the coarse side computed.
    void *original; // What the precise side computed in its first run.
} pair_state;

typedef struct lockstep {
    const cli_session *sides;
    size_t precise;
    size_t coarse;
    tensor_pair *pairs;
    pair_state *states;
    size_t count;
    node_state *nodes[2];
    bool has_conversions; // Some pair has two formats, so the precise side must run again.

    // The invoke in progress.
    size_t side;
    void (*after_node)(const struct lockstep *self, size_t pair);
} lockstep;

static midge_tensor tensor_of(const lockstep *self, size_t pair, size_t side) {
    return midge_tensor_at(self->sides[side].interpreter, self->pairs[pair].tensors[side]);
}

// Invoking ----------------------------------------------------------------------------------------

static uint64_t no_clock(void *user) {
    (void)user;
    return 0;
}

static void after_step(void *user, int32_t node, const char *kernel, uint64_t ticks) {
    (void)kernel;
    (void)ticks;
    const lockstep *self = user;
    node_state *state = &self->nodes[self->side][node];
    if (!self->after_node) {
        state->steps_left++;
    } else if (--state->steps_left == 0) {
        for (size_t i = 0; i < state->pair_count; i++)
            self->after_node(self, state->first_pair + i);
    }
}

// Without `after_node`, this counts the steps.
static cli_status invoke_side(lockstep *self, size_t side,
                              void (*after_node)(const lockstep *self, size_t pair)) {
    midge_interpreter *interpreter = self->sides[side].interpreter;
    self->side = side;
    self->after_node = after_node;
    midge_reset(interpreter);
    midge_error error;
    return midge_invoke_profiled(interpreter, &(midge_profiler){no_clock, after_step, self}, &error)
               ? fail_with(&error)
               : CLI_OK;
}

// Measuring ---------------------------------------------------------------------------------------

static bool can_replace(const midge_tensor *a, const midge_tensor *b) {
    return a->data && b->data && midge_type_in(a->type, REAL_TYPES) &&
           midge_type_in(b->type, REAL_TYPES) && midge_shape_equal(&a->shape, &b->shape);
}

static void *copy_of_data(const midge_tensor *tensor) {
    return memcpy(allocate(tensor->bytes, 1), tensor->data, tensor->bytes);
}

static void free_copies(const pair_state *state) {
    free(state->result);
    free(state->original);
}

// Inputs that were stored badly can push a result out of a range that suits the original inputs.
// That is not this layer's fault, so each value may be only as far out as the original one was.
static void clamp_like_original(const midge_tensor *precise, void *original_data,
                                real_range range) {
    midge_tensor original = *precise;
    original.data = original_data;
    const size_t total = (size_t)midge_shape_count(&precise->shape);
    for (size_t first = 0; first < total; first += TENSOR_BLOCK) {
        double values[TENSOR_BLOCK], originals[TENSOR_BLOCK];
        const size_t count = MIDGE_MIN(total - first, TENSOR_BLOCK);
        tensor_reals(precise, first, count, values);
        tensor_reals(&original, first, count, originals);
        for (size_t i = 0; i < count; i++) {
            if (values[i] < range.min)
                values[i] = fmax(values[i], fmin(range.min, originals[i]));
            else if (values[i] > range.max)
                values[i] = fmin(values[i], fmax(range.max, originals[i]));
        }
        tensor_set_reals(precise, first, count, values);
    }
}

static void measure_own_error(const lockstep *self, size_t pair) {
    pair_state *state = &self->states[pair];
    const midge_tensor precise = tensor_of(self, pair, self->precise);
    midge_tensor coarse = tensor_of(self, pair, self->coarse);
    coarse.data = state->result ? state->result : coarse.data;
    if (!state->is_measured)
        difference_accumulate(&precise, &coarse, &self->pairs[pair].own);
    free_copies(state);
    *state = (pair_state){.is_measured = true};
}

static void after_coarse_node(const lockstep *self, size_t pair) {
    const midge_tensor precise = tensor_of(self, pair, self->precise);
    const midge_tensor coarse = tensor_of(self, pair, self->coarse);
    if (!can_replace(&precise, &coarse))
        return;
    if (self->has_conversions)
        self->states[pair] = (pair_state){false, copy_of_data(&coarse), copy_of_data(&precise)};
    else
        measure_own_error(self, pair);
    self->pairs[pair].clipped += tensor_convert(&precise, &coarse);
}

static void after_precise_node(const lockstep *self, size_t pair) {
    const midge_tensor precise = tensor_of(self, pair, self->precise);
    const midge_tensor coarse = tensor_of(self, pair, self->coarse);
    if (!can_replace(&precise, &coarse))
        return;
    if (self->states[pair].original && tensor_is_quantized(&coarse))
        clamp_like_original(&precise, self->states[pair].original, tensor_real_range(&coarse, 0));
    measure_own_error(self, pair);
    tensor_convert(&coarse, &precise);
}

static cli_status run_all_passes(lockstep *self) {
    CLI_TRY(invoke_side(self, self->precise, NULL));
    CLI_TRY(invoke_side(self, self->coarse, NULL));
    for (size_t pair = 0; pair < self->count; pair++) {
        const midge_tensor precise = tensor_of(self, pair, self->precise);
        const midge_tensor coarse = tensor_of(self, pair, self->coarse);
        difference_accumulate(&precise, &coarse, &self->pairs[pair].accumulated);
        self->has_conversions |= !tensor_has_same_format(&precise, &coarse);
    }
    CLI_TRY(invoke_side(self, self->coarse, after_coarse_node));
    if (self->has_conversions)
        CLI_TRY(invoke_side(self, self->precise, after_precise_node));
    // What is left has no step of its own, or could not be replaced.
    for (size_t pair = 0; pair < self->count; pair++)
        measure_own_error(self, pair);
    return CLI_OK;
}

static node_state *list_nodes(const lockstep *self, size_t side) {
    node_state *nodes = allocate(layer_count(&self->sides[side]), sizeof *nodes);
    for (size_t pair = self->count; pair--;) {
        node_state *node = &nodes[self->pairs[pair].nodes[side]];
        node->first_pair = pair;
        node->pair_count++;
    }
    return nodes;
}

cli_status lockstep_measure(const cli_session sides[2], size_t precise, tensor_pair *pairs,
                            size_t count) {
    lockstep self = {sides, precise, !precise, pairs, allocate(count, sizeof(pair_state)), count};
    for (size_t side = 0; side < 2; side++)
        self.nodes[side] = list_nodes(&self, side);
    const cli_status status = run_all_passes(&self);
    for (size_t pair = 0; pair < count; pair++)
        free_copies(&self.states[pair]);
    free(self.states);
    free(self.nodes[0]);
    free(self.nodes[1]);
    return status;
}
