// A model that overwrites its cache must be able to tell padding from text. If it takes embeddings,
// it looks for positions that stop rising. Otherwise it looks for one token. The file's metadata
// names the tokenizer's padding token, which may be another, so a token is tried before it is used.

#include "padding.h"

// Runs a chunk of nothing but padding, which must leave the overwritten tensors as they were.
static bool ignores_padding(lm_runner *runner, const lm_plan *plan) {
    const midge_lm *lm = runner->lm;
    const lm_chunk chunk = {.length = plan->length};
    bool ignores = midge_lm_run(runner, plan, &chunk, NULL) == MIDGE_OK;
    for (size_t i = 0; ignores && i < lm->cache.count; i++) {
        const midge_tensor *tensor = &lm->cache.tensors[i];
        ignores = midge_lm_has_every_position(lm, tensor) ||
                  midge_lm_is_zero(runner->cache.bytes + lm->cache.offsets[i], tensor->bytes);
    }
    if (!ignores)
        midge_lm_clear_cache(&lm->cache, &runner->cache);
    return ignores;
}

midge_status midge_lm_choose_padding(lm_runner *runner, const int32_t *given, midge_error *error) {
    const midge_lm *lm = runner->lm;
    if (given && (*given < 0 || *given >= lm->info.vocabulary_size))
        return LM_BAD_ARGUMENT(error, "the padding token is %d, but the model has %d tokens",
                               (int)*given, (int)lm->info.vocabulary_size);
    const midge_lm_marker *named = &lm->info.padding;
    runner->padding_token = given ? *given : named->token_count ? named->tokens[0] : 0;
    lm_plan *shortest = runner->prefills;
    if (lm->info.keeps_every_position || !lm->info.prefill_length_count ||
        shortest->signature->inputs[LM_TOKENS] < 0)
        return MIDGE_OK;
    LM_TRY(midge_lm_plan(runner, shortest, shortest->signature->length, error));
    // The exporter takes 0 if a model's configuration has no padding token.
    while (runner->padding_token >= 0 && !ignores_padding(runner, shortest))
        runner->padding_token = runner->padding_token ? 0 : -1;
    return MIDGE_OK;
}
