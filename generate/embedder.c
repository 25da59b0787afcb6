#include "embedder.h"

#include <string.h>

static bool embeds_one_token(const lm_embedder *embedder, size_t row_bytes) {
    const midge_tensor token = midge_model_input(embedder->model, embedder->key, 0);
    const midge_tensor row = midge_model_output(embedder->model, embedder->key, 0);
    return token.type == MIDGE_INT32 && token.bytes == sizeof(int32_t) &&
           midge_model_input(embedder->model, embedder->key, 1).type == MIDGE_TYPE_NONE &&
           row.type == MIDGE_FLOAT32 && row.bytes == row_bytes;
}

midge_status midge_lm_check_embedder(lm_embedder *embedder, const lm_signature *user,
                                     lm_input input, midge_error *error) {
    enum { MOST_SIGNATURES = 64 };
    const midge_tensor tensor = midge_lm_declared_input(user, input);
    if (!embedder->model)
        return LM_DAMAGED(error, "%.80s takes %s, but the file has no embedder for them", user->key,
                          tensor.name);
    for (size_t i = 0; i < MOST_SIGNATURES; i++) {
        embedder->key = midge_model_signature(embedder->model, i);
        if (embeds_one_token(embedder, tensor.bytes / (size_t)user->length))
            return MIDGE_OK;
    }
    return LM_DAMAGED(error, "the embedder does not turn one token into the %s that %.80s takes",
                      tensor.name, user->key);
}

midge_status midge_lm_embed(midge_interpreter *embedder, const int32_t *tokens, int32_t count,
                            const midge_tensor *input, int32_t length, midge_error *error) {
    const size_t row_bytes = input->bytes / (size_t)length;
    uint8_t *row = input->data;
    for (int32_t i = 0; i < count; i++, row += row_bytes) {
        memcpy(midge_input(embedder, 0).data, &tokens[i], sizeof *tokens);
        LM_TRY(midge_invoke(embedder, error));
        const midge_tensor result = midge_output(embedder, 0);
        if (result.bytes != row_bytes)
            return LM_DAMAGED(error, "the embedder gave %zu bytes, and not %zu", result.bytes,
                              row_bytes);
        memcpy(row, result.data, row_bytes);
    }
    memset(row, 0, (size_t)(length - count) * row_bytes);
    return MIDGE_OK;
}
