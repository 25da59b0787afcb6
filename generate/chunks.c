#include "chunks.h"

// Costs are counted in the time that a prefill takes for one more token. Each run also has to read
// all the weights, and that is nearly all that decoding a token costs.
enum { RUN_COST = 8, LEAST_PLAN_COST = 4, MOST_PLAN_COST = 64 };
// A longer chunk is no faster for each token, and needs more memory.
enum { MOST_SHORTENED_LENGTH = 256 };

static int32_t divide_up(int32_t a, int32_t b) {
    return a / b + (a % b != 0);
}

static int64_t cost_of_runs(int32_t count, int32_t length) {
    return divide_up(count, length) * ((int64_t)length + RUN_COST);
}

// Planning a layer takes about as long as one token takes with 256 MiB of weights. A layer has two
// tensors of the cache.
static int32_t cost_of_planning(const midge_lm *lm) {
    const uint64_t cost = lm->cache.count * (UINT64_C(128) << 20) / lm->info.main_model->size;
    return cost < LEAST_PLAN_COST ? LEAST_PLAN_COST : (int32_t)LM_MIN(cost, MOST_PLAN_COST);
}

// For a signature that can be shortened, returns the cheapest of: the length that divides the
// tokens into equal chunks, the length that the plan already has, and 0 for decoding each token.
static int32_t choose_length(const midge_lm *lm, const lm_plan *plan, int32_t count, int32_t room) {
    const int32_t longest = LM_MIN(plan->signature->length, MOST_SHORTENED_LENGTH);
    int32_t length = divide_up(count, divide_up(count, longest));
    int64_t cost = cost_of_planning(lm) + cost_of_runs(count, length);
    if (plan->length && plan->length <= room && cost_of_runs(count, plan->length) <= cost) {
        length = plan->length;
        cost = cost_of_runs(count, length);
    }
    return (int64_t)count * RUN_COST <= cost ? 0 : length;
}

// For signatures that have only their own lengths: the longest that the tokens fill, or else the
// shortest with padding, if that is faster than decoding each token.
static lm_plan *choose_fixed(lm_runner *runner, int32_t count, int32_t room) {
    const midge_lm *lm = runner->lm;
    // A ring buffer cannot take more tokens at once than it has places.
    const int32_t ring = midge_lm_mask_width(&lm->decode, LM_LOCAL_MASK);
    const int32_t most = ring ? LM_MIN(count, ring) : count;
    for (size_t i = lm->info.prefill_length_count; i-- > 0;) {
        if (lm->prefill_lengths[i] <= most)
            return &runner->prefills[i];
    }
    // A model moves a chunk that would end past its cache, so padding must fit there too.
    const int32_t shortest = lm->prefill_lengths[0];
    const bool can_pad =
        runner->padding_token >= 0 && shortest <= room && (!ring || shortest <= ring);
    return can_pad && (int64_t)count * RUN_COST > cost_of_runs(count, shortest) ? runner->prefills
                                                                                : &runner->decode;
}

static midge_status choose_plan(lm_runner *runner, const lm_chunk *chunk, lm_plan **plan,
                                midge_error *error) {
    const midge_lm_info *info = &runner->lm->info;
    const int32_t room = info->context_length - chunk->start;
    *plan = &runner->decode;
    if (!info->prefill_length_count)
        return MIDGE_OK;
    if (runner->can_shorten) {
        lm_plan *longest = &runner->prefills[info->prefill_length_count - 1];
        const int32_t length = choose_length(runner->lm, longest, chunk->count, room);
        if (!length)
            return MIDGE_OK;
        *plan = longest;
        const midge_status status = midge_lm_plan(runner, longest, length, error);
        if (status != MIDGE_ERROR_MODEL && status != MIDGE_ERROR_UNSUPPORTED)
            return status;
        runner->can_shorten = false;
    }
    *plan = choose_fixed(runner, chunk->count, room);
    return midge_lm_plan(runner, *plan, (*plan)->signature->length, error);
}

midge_status midge_lm_choose_chunk(lm_runner *runner, lm_chunk *chunk, lm_plan **plan,
                                   midge_error *error) {
    LM_TRY(choose_plan(runner, chunk, plan, error));
    chunk->length = (*plan)->length;
    chunk->count = LM_MIN(chunk->count, chunk->length);
    return MIDGE_OK;
}
