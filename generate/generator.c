// A generator keeps the tokens of a prompt and its reply, and knows how many of them the cache has.

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "chunks.h"
#include "padding.h"
#include "sampler.h"
#include "stops.h"

struct midge_generator {
    midge_lm *lm;
    lm_runner runner;
    lm_sampler sampler;
    lm_stops stops;
    int32_t *tokens;
    int32_t count;
    int32_t given; // The caller has seen this many. The rest were chosen to look for a stop.
    int32_t cached;
    bool must_clear_cache;
    bool has_stopped;
    float *logits; // Those after the last token, once all the tokens are cached.
};

static midge_tensor logits_of(const midge_generator *self) {
    return midge_output(self->runner.decode.interpreter, (size_t)self->lm->decode.logits);
}

static midge_status start_generator(midge_generator *self, const midge_generator_options *given,
                                    midge_error *error) {
    midge_generator_options options = {sizeof options};
    LM_TRY(midge_lm_copy_sized("midge_generator_options", given, sizeof options, &options,
                               sizeof options, error));
    LM_TRY(midge_lm_start_runner(&self->runner, self->lm, &options, error));
    const size_t vocabulary = (size_t)self->lm->info.vocabulary_size;
    // The file's shape for the logits is only a claim until the model is planned.
    const midge_tensor logits = logits_of(self);
    if (midge_lm_element_count(&logits.shape) != self->lm->info.vocabulary_size)
        return LM_DAMAGED(error, "the logits do not have the shape that the file declares");
    LM_TRY(midge_lm_choose_padding(&self->runner, options.padding_token, error));
    self->runner.profiler = options.profiler; // It sees only the runs for prompts and replies.
    self->tokens = calloc((size_t)self->lm->info.context_length, sizeof *self->tokens);
    self->logits = calloc(vocabulary, sizeof *self->logits);
    self->sampler.candidates = calloc(vocabulary, sizeof *self->sampler.candidates);
    return self->tokens && self->logits && self->sampler.candidates ? MIDGE_OK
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
    midge_lm_release_stops(&generator->stops);
    free(generator->logits);
    free(generator->sampler.candidates);
    free(generator);
}

// Starting a reply --------------------------------------------------------------------------------

// A cache that is overwritten as it goes cannot go back, so it starts again from nothing.
static void go_back_to(midge_generator *self, int32_t position) {
    const bool can_go_back = self->lm->info.keeps_every_position;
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

static midge_status check_stops(const midge_lm_info *info, const midge_sampling *sampling,
                                midge_error *error) {
    if (sampling->stop_sequence_count && !sampling->stop_sequences)
        return LM_BAD_ARGUMENT(error, "the list of stop sequences is NULL");
    for (size_t i = 0; i < sampling->stop_sequence_count; i++) {
        const midge_token_sequence stop = sampling->stop_sequences[i];
        if (!stop.count)
            return LM_BAD_ARGUMENT(error, "a stop sequence is empty");
        LM_TRY(check_tokens(info, "a stop sequence", stop.tokens, stop.count, error));
    }
    return check_tokens(info, "the list of stop tokens", sampling->stop_tokens,
                        sampling->stop_token_count, error);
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
    memmove(self->tokens, prompt, (size_t)length * sizeof *prompt);
    self->count = self->given = length;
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
    LM_TRY(check_stops(info, &settings, error));
    LM_TRY(midge_lm_set_stops(&generator->stops, info, &settings, error));
    generator->sampler.settings = settings;
    generator->sampler.random_state = settings.seed;
    set_prompt(generator, prompt, (int32_t)length);
    generator->has_stopped = false;
    atomic_store(&generator->runner.is_cancelled, false);
    return MIDGE_OK;
}

// Computing ---------------------------------------------------------------------------------------

// The exponent and fraction of a float16, placed in a float32, give a number 2^112 times too small.
static float widen_float16(uint16_t half) {
    enum { SIGN = 0x8000, EXPONENT = 0x7C00 };
    const uint32_t special = (half & EXPONENT) == EXPONENT ? UINT32_C(0x7F800000) : 0;
    const uint32_t bits = (uint32_t)(half & SIGN) << 16 | (uint32_t)(half & ~SIGN) << 13 | special;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value * 0x1p112f;
}

static midge_status keep_logits(midge_generator *self, midge_error *error) {
    const midge_lm *lm = self->lm;
    const midge_tensor logits = logits_of(self);
    const int32_t count = lm->info.vocabulary_size;
    if (!logits.data || midge_lm_element_count(&logits.shape) != count)
        return LM_DAMAGED(error, "the logits have changed their shape");
    if (logits.type == MIDGE_FLOAT32) {
        memcpy(self->logits, logits.data, logits.bytes);
    } else {
        for (int32_t i = 0; i < count; i++)
            self->logits[i] = widen_float16(((const uint16_t *)logits.data)[i]);
    }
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
    // Forget any tokens that the caller has not seen.
    if (generator->given < generator->count)
        generator->has_stopped = false;
    if (generator->given < generator->count || generator->given < generator->cached)
        set_prompt(generator, generator->tokens, generator->given);
    LM_TRY(compute_logits(generator, error));
    *logits = generator->logits;
    return MIDGE_OK;
}

// Adds a token, and takes back a stop that it completes. The start of a long stop stays in the
// cache, since the next prompt may have it.
static midge_status choose_token(midge_generator *self, midge_error *error) {
    LM_TRY(compute_logits(self, error));
    const int32_t chosen =
        midge_lm_sample(&self->sampler, self->logits, self->lm->info.vocabulary_size);
    if (chosen < 0) {
        // A NaN in the cache could spoil later prompts too, even behind the mask.
        self->cached = 0;
        self->must_clear_cache = true;
        return LM_DAMAGED(error, "the model's logits are NaN or infinite");
    }
    self->tokens[self->count++] = chosen;
    const size_t stop = midge_lm_stop_at_end(&self->stops, self->tokens + self->given,
                                             (size_t)(self->count - self->given));
    self->has_stopped = stop > 0;
    self->count -= (int32_t)stop;
    return MIDGE_OK;
}

static bool needs_another_token(const midge_generator *self) {
    return !self->has_stopped && self->count < self->lm->info.context_length &&
           (self->given == self->count ||
            midge_lm_may_become_stop(&self->stops, self->tokens + self->given,
                                     (size_t)(self->count - self->given)));
}

midge_status midge_generator_next(midge_generator *generator, int32_t *token, midge_error *error) {
    if (!generator || !token)
        return LM_BAD_ARGUMENT(error, "the generator or the result is NULL");
    *token = MIDGE_CONTEXT_FULL;
    while (needs_another_token(generator))
        LM_TRY(choose_token(generator, error));
    if (generator->given < generator->count)
        *token = generator->tokens[generator->given++];
    else if (generator->has_stopped)
        *token = MIDGE_REPLY_STOPPED;
    return MIDGE_OK;
}

size_t midge_generator_cached(const midge_generator *generator) {
    return generator ? (size_t)LM_MIN(generator->cached, generator->given) : 0;
}

void midge_generator_cancel(midge_generator *generator) {
    if (!generator)
        return;
    atomic_store(&generator->runner.is_cancelled, true);
    midge_cancel(atomic_load(&generator->runner.running));
}
