#include "steps/cpu/add.h"

#include "kernels/kernels.h"

enum { TASK_ELEMENTS = 16384 };

typedef struct {
    size_t first;
    size_t count;
} share;

static size_t element_count(const midge_call *call) {
    return (size_t)((const midge_binary_params *)call->params)->loop.axes[0].extent;
}

static share share_of(const midge_call *call, uint32_t task) {
    const size_t first = (size_t)task * TASK_ELEMENTS;
    return (share){first, MIDGE_MIN(element_count(call) - first, TASK_ELEMENTS)};
}

static void add_f32(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_call *call = job;
    const share part = share_of(call, task);
    const float *a = midge_call_operand(call, 0), *b = midge_call_operand(call, 1);
    float *output = midge_call_operand(call, 2);
    call->context->kernels->f32->add(a + part.first, b + part.first, output + part.first,
                                     part.count,
                                     ((const midge_binary_params *)call->params)->numbers.f32);
}

static void add_q8(const void *job, uint32_t task, uint32_t worker) {
    (void)worker;
    const midge_call *call = job;
    const share part = share_of(call, task);
    const uint8_t *a = midge_call_operand(call, 0), *b = midge_call_operand(call, 1);
    uint8_t *output = midge_call_operand(call, 2);
    call->context->kernels->q8->add(a + part.first, b + part.first, output + part.first, part.count,
                                    &((const midge_binary_params *)call->params)->numbers.q8);
}

static midge_status run_tasks(const midge_call *call, midge_task *task) {
    midge_parallel_for(call->context->parallel, task, call,
                       (uint32_t)midge_divide_up(element_count(call), TASK_ELEMENTS));
    return MIDGE_OK;
}

static midge_status run_f32(const midge_call *call) {
    return run_tasks(call, add_f32);
}

static midge_status run_q8(const midge_call *call) {
    return run_tasks(call, add_q8);
}

static const char *name_f32(const midge_kernels *kernels) {
    return kernels->f32->add_name;
}

static const char *name_q8(const midge_kernels *kernels) {
    return kernels->q8->add_name;
}

const midge_step_kind midge_step_add_f32 = {
    .run = run_f32, .name = "add_f32", .operand_count = 3, .kernel_name = name_f32};
const midge_step_kind midge_step_add_q8 = {
    .run = run_q8, .name = "add_q8", .operand_count = 3, .kernel_name = name_q8};
