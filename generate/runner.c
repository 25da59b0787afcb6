#include "runner.h"

#include <stdlib.h>
#include <string.h>

// Planning ----------------------------------------------------------------------------------------

// Lists the tensors of the cache that a signature has, and returns how many there are.
static size_t list_buffers(const lm_runner *self, const lm_signature *signature,
                           midge_bound_buffer *buffers, midge_binding *bindings) {
    const lm_cache_layout *layout = &self->lm->cache;
    size_t count = 0;
    for (size_t i = 0; i < layout->count; i++) {
        buffers[count] = midge_lm_cache_ports(layout, i, signature);
        bindings[count] =
            (midge_binding){sizeof *bindings, MIDGE_HOST_MEMORY,
                            self->cache.bytes + layout->offsets[i], layout->tensors[i].bytes};
        count += buffers[count].input >= 0 || buffers[count].output >= 0;
    }
    return count;
}

static midge_status create_bound(const lm_runner *self, lm_plan *plan, const midge_shape *shapes,
                                 midge_error *error) {
    midge_bound_buffer *buffers = calloc(self->lm->cache.count, sizeof *buffers);
    midge_binding *bindings = calloc(self->lm->cache.count, sizeof *bindings);
    midge_status status = buffers && bindings ? MIDGE_OK : LM_NO_MEMORY(error);
    midge_options options = self->options;
    midge_interpreter *made = NULL;
    if (status == MIDGE_OK) {
        options.signature = plan->signature->key;
        options.input_shapes = shapes;
        options.variable_extent = plan == &self->decode ? 0 : (size_t)plan->signature->length;
        options.bound_buffers = buffers;
        options.bound_buffer_count = list_buffers(self, plan->signature, buffers, bindings);
        status = midge_interpreter_create(self->lm->model, &options, &made, error);
    }
    for (size_t i = 0; status == MIDGE_OK && i < options.bound_buffer_count; i++)
        status = midge_bind(made, i, &bindings[i], error);
    if (status == MIDGE_OK)
        plan->interpreter = made;
    else
        midge_interpreter_free(made);
    free(buffers);
    free(bindings);
    return status;
}

midge_status midge_lm_plan(lm_runner *runner, lm_plan *plan, int32_t length, midge_error *error) {
    if (plan->length == length)
        return MIDGE_OK;
    midge_shape *shapes = calloc(plan->signature->in.count, sizeof *shapes);
    if (!shapes)
        return LM_NO_MEMORY(error);
    midge_lm_input_shapes(plan->signature, length, shapes);
    const midge_status status = plan->interpreter
                                    ? midge_interpreter_resize(plan->interpreter, shapes, error)
                                    : create_bound(runner, plan, shapes, error);
    free(shapes);
    if (status == MIDGE_OK)
        plan->length = length;
    return status;
}

// Starting ----------------------------------------------------------------------------------------

static midge_status read_options(lm_runner *self, const midge_generator_options *options,
                                 midge_error *error) {
    const midge_lm *lm = self->lm;
    self->options = (midge_options)MIDGE_OPTIONS_INIT;
    LM_TRY(midge_lm_copy_sized("midge_options", options->interpreter,
                               offsetof(midge_options, random_seed), &self->options,
                               sizeof self->options, error));
    self->options.input_shapes = NULL;
    self->options.bound_buffer_count = 0;
    self->options.share_state_with = NULL;
    if (self->options.max_memory && lm->cache.bytes > self->options.max_memory)
        return LM_FAIL(error, MIDGE_ERROR_MEMORY,
                       "the cache needs %llu bytes, but max_memory is %zu",
                       (unsigned long long)lm->cache.bytes, self->options.max_memory);
    return MIDGE_OK;
}

midge_status midge_lm_start_runner(lm_runner *runner, const midge_lm *lm,
                                   const midge_generator_options *options, midge_error *error) {
    runner->lm = lm;
    runner->can_shorten = lm->info.keeps_every_position;
    runner->decode.signature = &lm->decode;
    for (size_t i = 0; i < lm->info.prefill_length_count; i++)
        runner->prefills[i].signature = &lm->prefills[i];
    atomic_init(&runner->is_cancelled, false);
    atomic_init(&runner->running, NULL);
    LM_TRY(read_options(runner, options, error));
    LM_TRY(midge_lm_allocate_cache(&lm->cache, &runner->cache, error));
    for (size_t i = 0; i < LM_EMBEDDER_COUNT; i++) {
        midge_options embedding = runner->options;
        embedding.signature = lm->embedders[i].key;
        embedding.threads = 1;
        if (lm->embedders[i].model)
            LM_TRY(midge_interpreter_create(lm->embedders[i].model, &embedding,
                                            &runner->embedders[i], error));
    }
    return midge_lm_plan(runner, &runner->decode, 1, error);
}

void midge_lm_release_runner(lm_runner *runner) {
    for (size_t i = 0; i < LM_MAX_SIGNATURES; i++)
        midge_interpreter_free(runner->prefills[i].interpreter);
    for (size_t i = 0; i < LM_EMBEDDER_COUNT; i++)
        midge_interpreter_free(runner->embedders[i]);
    midge_interpreter_free(runner->decode.interpreter);
    midge_lm_release_cache(&runner->cache);
}

// Running -----------------------------------------------------------------------------------------

static void fill_local_mask(const midge_lm *lm, const midge_tensor *mask, const lm_chunk *chunk) {
    const int32_t ring = midge_lm_mask_width(&lm->decode, LM_LOCAL_MASK);
    const int32_t window = lm->metadata.sliding_window;
    midge_lm_fill_ring_mask(mask, chunk, window > 0 ? window : ring, ring);
}

static midge_status fill_input(const lm_runner *self, lm_input kind, const midge_tensor *input,
                               const lm_chunk *chunk, midge_error *error) {
    int32_t *numbers = input->data;
    switch (kind) {
    case LM_TOKENS:
        for (int32_t i = 0; i < chunk->length; i++)
            numbers[i] = i < chunk->count ? chunk->tokens[i] : self->padding_token;
        break;
    case LM_POSITIONS:
        for (int32_t i = 0; i < chunk->length; i++)
            numbers[i] = i < chunk->count ? chunk->start + i : 0;
        break;
    case LM_MASK:
        midge_lm_fill_mask(input, chunk);
        break;
    case LM_LOCAL_MASK:
        fill_local_mask(self->lm, input, chunk);
        break;
    case LM_RANGE:
        memset(numbers, 0, input->bytes);
        numbers[0] = chunk->start;
        numbers[1] = numbers[2] = chunk->start + chunk->count;
        break;
    default:
        return midge_lm_embed(self->embedders[kind - LM_EMBEDDINGS], chunk->tokens, chunk->count,
                              input, chunk->length, error);
    }
    return MIDGE_OK;
}

midge_status midge_lm_check_cancelled(lm_runner *runner, midge_error *error) {
    return atomic_load(&runner->is_cancelled)
               ? LM_FAIL(error, MIDGE_ERROR_CANCELLED, "the reply was cancelled")
               : MIDGE_OK;
}

midge_status midge_lm_run(lm_runner *runner, const lm_plan *plan, const lm_chunk *chunk,
                          midge_error *error) {
    for (size_t kind = 0; kind < LM_INPUT_COUNT; kind++) {
        const midge_tensor input =
            midge_input(plan->interpreter, (size_t)plan->signature->inputs[kind]);
        if (input.type != MIDGE_TYPE_NONE)
            LM_TRY(fill_input(runner, (lm_input)kind, &input, chunk, error));
    }
    atomic_store(&runner->running, plan->interpreter);
    LM_TRY(midge_lm_check_cancelled(runner, error));
    return runner->profiler ? midge_invoke_profiled(plan->interpreter, runner->profiler, error)
                            : midge_invoke(plan->interpreter, error);
}
