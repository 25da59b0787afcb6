// A generator keeps the tokens of a prompt and its reply, and knows how many of them the cache has.

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "chunks.h"
#include "padding.h"
#include "sampler.h"

struct midge_generator {
    midge_lm *lm;
    lm_runner runner;
    lm_sampler sampler;
    bool *is_stop; // For each token of the vocabulary.
    int32_t *tokens;
    int32_t count;
    int32_t cached;
    bool must_clear_cache;
    bool has_stopped;
    float *logits; // Those after the last token, once all the tokens are cached.
};

static midge_status start_generator(midge_generator *self, const midge_generator_options *given,
                                    midge_error *error) {
    midge_generator_options options = {sizeof options};
    LM_TRY(midge_lm_copy_sized("midge_generator_options", given, sizeof options, &options,
                               sizeof options, error));
    LM_TRY(midge_lm_start_runner(&self->runner, self->lm, &options, error));
    const size_t vocabulary = (size_t)self->lm->info.vocabulary_size;
    // The file's shape for the logits is only a claim until the model is planned.
    if (midge_output(self->runner.decode.interpreter, (size_t)self->lm->decode.logits).bytes /
            sizeof(float) !=
        vocabulary)
        return LM_DAMAGED(error, "the logits do not have the shape that the file declares");
    LM_TRY(midge_lm_choose_padding(&self->runner, options.padding_token, error));
    self->runner.profiler = options.profiler; // It sees only the runs for prompts and replies.
    self->tokens = calloc((size_t)self->lm->info.context_length, sizeof *self->tokens);
    self->is_stop = calloc(vocabulary, sizeof *self->is_stop);
    self->logits = calloc(vocabulary, sizeof *self->logits);
    self->sampler.candidates = calloc(vocabulary, sizeof *self->sampler.candidates);
    return self->tokens && self->is_stop && self->logits && self->sampler.candidates
               ? MIDGE_OK
               : LM_NO_MEMORY(error);
}

midge_status midge_generator_create(midge_lm *lm, const midge_generator_options *options,
                                    midge_generator **generator, midge_error *error) {
    if (generator)
        *generator = NULL;
    if (!lm || !generator)
        return LM_BAD_ARGUMENT(error, "the model or the result is NULL");
    midge_generator *self = calloc(1, sizeof *self);
    if (!self)
        return LM_NO_MEMORY(error);
    atomic_fetch_add(&lm->reference_count, 1);
    self->lm = lm;
    const midge_status status = start_generator(self, options, error);
    if (status == MIDGE_OK)
        *generator = self;
    else
        midge_generator_free(self);
    return status;
}

void midge_generator_free(midge_generator *generator) {
    if (!generator)
        return;
    midge_lm_release_runner(&generator->runner);
    midge_lm_free(generator->lm);
    free(generator->tokens);
    free(generator->is_stop);
    free(generator->logits);
    free(generator->sampler.candidates);
    free(generator);
}

// Starting a reply --------------------------------------------------------------------------------

// A cache that is overwritten as it goes cannot go back, so it starts again from nothing.
static void go_back_to(midge_generator *self, int32_t position) {
    const bool can_go_back = self->lm->keeps_every_position;
    self->cached = can_go_back ? position : 0;
    self->must_clear_cache |= !can_go_back;
}

static midge_status check_tokens(const midge_lm_info *info, const char *what, const int32_t *tokens,
                                 size_t count, midge_error *error) {
    if (count && !tokens)
        return LM_BAD_ARGUMENT(error, "%s is NULL", what);
    for (size_t i = 0; i < count; i++) {
        if (tokens[i] < 0 || tokens[i] >= info->vocabulary_size)
            return LM_BAD_ARGUMENT(error, "%s has the token %d, but the model's are from 0 to %d",
                                   what, (int)tokens[i], (int)info->vocabulary_size - 1);
    }
    return MIDGE_OK;
}

static void set_sampling(midge_generator *self, const midge_sampling *sampling) {
    const midge_lm_info *info = &self->lm->info;
    self->sampler.settings = *sampling;
    self->sampler.random_state = sampling->seed;
    memset(self->is_stop, 0, (size_t)info->vocabulary_size * sizeof *self->is_stop);
    if (sampling->ignore_stop_tokens)
        return;
    for (size_t i = 0; i < sampling->stop_token_count; i++)
        self->is_stop[sampling->stop_tokens[i]] = true;
    for (size_t i = 0; i < info->stop_count; i++) {
        if (info->stops[i].token_count == 1)
            self->is_stop[info->stops[i].tokens[0]] = true;
    }
}

static void set_prompt(midge_generator *self, const int32_t *prompt, int32_t length) {
    int32_t shared = 0;
    while (shared < LM_MIN(length, self->cached) && self->tokens[shared] == prompt[shared])
        shared++;
    // The last token must run again, unless the logits that follow it are still here.
    if (shared == length && !(self->cached == length && self->count == length))
        shared--;
    if (shared < self->cached)
        go_back_to(self, shared);
    memcpy(self->tokens, prompt, (size_t)length * sizeof *prompt);
    self->count = length;
}

midge_status midge_generator_start(midge_generator *generator, const int32_t *prompt, size_t length,
                                   const midge_sampling *sampling, midge_error *error) {
    if (!generator)
        return LM_BAD_ARGUMENT(error, "the generator is NULL");
    const midge_lm_info *info = &generator->lm->info;
    if (length == 0)
        return LM_BAD_ARGUMENT(error, "the prompt is empty");
    if (length > (size_t)info->context_length)
        return LM_BAD_ARGUMENT(error, "the prompt has %zu tokens, but the model's context holds %d",
                               length, (int)info->context_length);
    LM_TRY(check_tokens(info, "the prompt", prompt, length, error));
    midge_sampling settings = *info->sampling;
    LM_TRY(midge_lm_copy_sized("midge_sampling", sampling, sizeof settings, &settings,
                               sizeof settings, error));
    LM_TRY(midge_lm_check_sampling(&settings, error));
    LM_TRY(check_tokens(info, "the list of stop tokens", settings.stop_tokens,
                        settings.stop_token_count, error));
    set_sampling(generator, &settings);
    set_prompt(generator, prompt, (int32_t)length);
    generator->has_stopped = false;
    atomic_store(&generator->runner.is_cancelled, false);
    return MIDGE_OK;
}

// Computing ---------------------------------------------------------------------------------------

static midge_status keep_logits(midge_generator *self, midge_error *error) {
    const midge_lm *lm = self->lm;
    const midge_tensor logits =
        midge_output(self->runner.decode.interpreter, (size_t)lm->decode.logits);
    if (!logits.data || logits.bytes != (size_t)lm->info.vocabulary_size * sizeof(float))
        return LM_DAMAGED(error, "the logits have changed their shape");
    memcpy(self->logits, logits.data, logits.bytes);
    for (size_t i = 0; i < lm->metadata.suppressed.token_count; i++)
        self->logits[lm->metadata.suppressed.tokens[i]] = -INFINITY;
    return MIDGE_OK;
}

// Only decode is sure to give logits, so the last token runs alone.
static midge_status run_next_chunk(midge_generator *self, midge_error *error) {
    const bool is_last = self->cached == self->count - 1;
    lm_chunk chunk = {self->tokens + self->cached, self->cached,
                      is_last ? 1 : self->count - 1 - self->cached, 1};
    lm_plan *plan = &self->runner.decode;
    if (!is_last)
        LM_TRY(midge_lm_choose_chunk(&self->runner, &chunk, &plan, error));
    midge_status status = midge_lm_run(&self->runner, plan, &chunk, error);
    if (status == MIDGE_OK && is_last)
        status = keep_logits(self, error);
    if (status == MIDGE_OK)
        self->cached += chunk.count;
    else
        go_back_to(self, self->cached);
    return status;
}

static midge_status compute_logits(midge_generator *self, midge_error *error) {
    if (self->count == 0)
        return LM_BAD_ARGUMENT(error, "there is no prompt yet: call midge_generator_start");
    LM_TRY(midge_lm_check_cancelled(&self->runner, error));
    if (self->must_clear_cache)
        midge_lm_clear_cache(&self->lm->cache, &self->runner.cache);
    self->must_clear_cache = false;
    while (self->cached < self->count)
        LM_TRY(run_next_chunk(self, error));
    return MIDGE_OK;
}

midge_status midge_generator_logits(midge_generator *generator, const float **logits,
                                    midge_error *error) {
    if (!generator || !logits)
        return LM_BAD_ARGUMENT(error, "the generator or the result is NULL");
    *logits = NULL;
    LM_TRY(compute_logits(generator, error));
    *logits = generator->logits;
    return MIDGE_OK;
}

midge_status midge_generator_next(midge_generator *generator, int32_t *token, midge_error *error) {
    if (!generator || !token)
        return LM_BAD_ARGUMENT(error, "the generator or the result is NULL");
    const midge_lm_info *info = &generator->lm->info;
    *token = generator->has_stopped ? MIDGE_REPLY_STOPPED : MIDGE_CONTEXT_FULL;
    if (generator->has_stopped || generator->count == info->context_length)
        return MIDGE_OK;
    LM_TRY(compute_logits(generator, error));
    const int32_t chosen =
        midge_lm_sample(&generator->sampler, generator->logits, info->vocabulary_size);
    if (chosen < 0) {
        // A NaN in the cache could spoil later prompts too, even behind the mask.
        generator->cached = 0;
        generator->must_clear_cache = true;
        return LM_DAMAGED(error, "the model's logits are NaN or infinite");
    }
    generator->has_stopped = generator->is_stop[chosen];
    *token = generator->has_stopped ? MIDGE_REPLY_STOPPED : chosen;
    if (!generator->has_stopped)
        generator->tokens[generator->count++] = chosen;
    return MIDGE_OK;
}

size_t midge_generator_cached(const midge_generator *generator) {
    return generator ? (size_t)generator->cached : 0;
}

void midge_generator_cancel(midge_generator *generator) {
    if (!generator)
        return;
    atomic_store(&generator->runner.is_cancelled, true);
    midge_cancel(atomic_load(&generator->runner.running));
}
