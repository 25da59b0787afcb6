#include "chunks.h"

// Costs, in the time that a prefill takes for one token.
enum { DECODE_COST = 8, PLAN_COST = 16 };
// A longer chunk is no faster for each token, and needs more memory.
enum { MOST_SHORTENED_LENGTH = 256 };

static int32_t divide_up(int32_t a, int32_t b) {
    return a / b + (a % b != 0);
}

// The length that divides the tokens into equal chunks. A plan that is nearly as good is kept.
static int32_t choose_length(const lm_plan *plan, int32_t count, int32_t room) {
    const int32_t chunks = divide_up(count, LM_MIN(plan->signature->length, MOST_SHORTENED_LENGTH));
    const int32_t best = divide_up(count, chunks);
    const bool is_kept =
        plan->length >= best && plan->length <= room && (plan->length - best) * chunks <= PLAN_COST;
    return is_kept ? plan->length : best;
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
    return can_pad && count * DECODE_COST >= shortest ? runner->prefills : &runner->decode;
}

static midge_status choose_plan(lm_runner *runner, const lm_chunk *chunk, lm_plan **plan,
                                midge_error *error) {
    const midge_lm_info *info = &runner->lm->info;
    const int32_t room = info->context_length - chunk->start;
    *plan = &runner->decode;
    if (!info->prefill_length_count || chunk->count * DECODE_COST <= PLAN_COST)
        return MIDGE_OK;
    if (runner->can_shorten) {
        *plan = &runner->prefills[info->prefill_length_count - 1];
        const midge_status status =
            midge_lm_plan(runner, *plan, choose_length(*plan, chunk->count, room), error);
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
