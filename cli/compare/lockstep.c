#include "compare/lockstep.h"

#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "profile/layers.h"

// The profiler's hook is called after each step, and a node may have several steps. So one invoke
// counts each node's steps, and a second invoke acts after each node's last step.
typedef struct {
    const cli_session *first;
    const cli_session *second;
    uint64_t *steps_left; // By node.
    tensor_gap *gaps;
} lockstep;

static uint64_t no_clock(void *user) {
    (void)user;
    return 0;
}

static void count_step(void *user, int32_t node, const char *kernel, uint64_t ticks) {
    (void)kernel;
    (void)ticks;
    ((lockstep *)user)->steps_left[node]++;
}

static void replace_tensor(const lockstep *self, int32_t index) {
    const midge_tensor wanted = midge_tensor_at(self->first->interpreter, index);
    const midge_tensor own = midge_tensor_at(self->second->interpreter, index);
    if (!wanted.data || !own.data || !midge_type_in(own.type, REAL_TYPES))
        return;
    self->gaps[index] = (tensor_gap){true, difference_between(&wanted, &own)};
    if (self->gaps[index].gap.count && wanted.type == own.type &&
        midge_shape_equal(&wanted.shape, &own.shape))
        memcpy(own.data, wanted.data, own.bytes);
}

static void finish_step(void *user, int32_t node, const char *kernel, uint64_t ticks) {
    (void)kernel;
    (void)ticks;
    const lockstep *self = user;
    if (--self->steps_left[node] != 0)
        return;
    const midge_vector outputs =
        midge_file_node_at(&self->second->entry.subgraph, (uint32_t)node).outputs;
    for (uint32_t i = 0; i < outputs.count; i++)
        replace_tensor(self, midge_vector_int32(outputs, i));
}

cli_status lockstep_invoke(const cli_session *first, const cli_session *second, tensor_gap *gaps) {
    lockstep self = {first, second, allocate(layer_count(second), sizeof(uint64_t)), gaps};
    const midge_profiler counting = {no_clock, count_step, &self};
    const midge_profiler replacing = {no_clock, finish_step, &self};
    midge_error error;
    midge_status status = midge_invoke_profiled(second->interpreter, &counting, &error);
    midge_reset(second->interpreter);
    if (status == MIDGE_OK)
        status = midge_invoke_profiled(second->interpreter, &replacing, &error);
    free(self.steps_left);
    return status ? fail_with(&error) : CLI_OK;
}
