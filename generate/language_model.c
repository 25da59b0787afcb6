#include "language_model.h"

#include <stdlib.h>
#include <string.h>

#include "sampler.h"

enum { MOST_POSITIONS = 1 << 24 };

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

// Signatures --------------------------------------------------------------------------------------

// A file may have signatures for several lengths of cache. This takes the longest.
static midge_status find_decode(midge_lm *lm, midge_error *error) {
    if (midge_model_signature(lm->model, LM_MAX_SIGNATURES))
        return LM_UNSUPPORTED(error, "the model has more than %d signatures, which is the limit",
                              LM_MAX_SIGNATURES);
    const char *key;
    for (size_t i = 0; (key = midge_model_signature(lm->model, i)); i++) {
        if (strcmp(key, "decode") != 0 && !starts_with(key, "decode_cache_"))
            continue;
        lm_signature *found = &lm->signatures[i];
        LM_TRY(midge_lm_read_signature(lm->model, key, found, error));
        if (!lm->decode.key ||
            midge_lm_mask_width(found, LM_MASK) > midge_lm_mask_width(&lm->decode, LM_MASK))
            lm->decode = *found;
    }
    if (!lm->decode.key)
        return LM_DAMAGED(error, "this is not a language model: it has no signature named decode");
    if (lm->decode.length != 1)
        return LM_UNSUPPORTED(error, "%.80s takes %d tokens at once, and not 1", lm->decode.key,
                              (int)lm->decode.length);
    const midge_tensor logits = midge_lm_port_at(&lm->decode.out, lm->decode.logits);
    const int64_t count = midge_lm_element_count(&logits.shape);
    if ((logits.type != MIDGE_FLOAT32 && logits.type != MIDGE_FLOAT16) || count == 0 ||
        count > INT32_MAX)
        return LM_UNSUPPORTED(error, "%.80s has no float32 or float16 output named logits",
                              lm->decode.key);
    lm->info.vocabulary_size = (int32_t)count;
    return MIDGE_OK;
}

// In a prefill, a local mask has a column for each place in the ring and then one for each token.
static midge_status check_local_mask(const midge_lm *lm, const lm_signature *prefill,
                                     midge_error *error) {
    const int32_t width = midge_lm_mask_width(prefill, LM_LOCAL_MASK);
    const int32_t ring = midge_lm_mask_width(&lm->decode, LM_LOCAL_MASK);
    if (!width || (ring && width - prefill->length == ring) ||
        (width == ring && ring == midge_lm_mask_width(prefill, LM_MASK)))
        return MIDGE_OK;
    return LM_UNSUPPORTED(error, "the local mask has %d columns in %.80s, and %d in %.80s",
                          (int)width, prefill->key, (int)ring, lm->decode.key);
}

static midge_status add_prefill(midge_lm *lm, const lm_signature *prefill, midge_error *error) {
    LM_TRY(midge_lm_check_cache(&lm->cache, prefill, error));
    LM_TRY(check_local_mask(lm, prefill, error));
    size_t at = lm->info.prefill_length_count++;
    for (; at > 0 && lm->prefill_lengths[at - 1] > prefill->length; at--) {
        lm->prefills[at] = lm->prefills[at - 1];
        lm->prefill_lengths[at] = lm->prefill_lengths[at - 1];
    }
    lm->prefills[at] = *prefill;
    lm->prefill_lengths[at] = prefill->length;
    return MIDGE_OK;
}

static midge_status find_prefills(midge_lm *lm, midge_error *error) {
    const char *key;
    lm->info.prefill_lengths = lm->prefill_lengths;
    for (size_t i = 0; (key = midge_model_signature(lm->model, i)); i++) {
        if (!starts_with(key, "prefill"))
            continue;
        lm_signature *found = &lm->signatures[i];
        LM_TRY(midge_lm_read_signature(lm->model, key, found, error));
        const int32_t width = midge_lm_mask_width(found, LM_MASK);
        if (!width || width == midge_lm_mask_width(&lm->decode, LM_MASK))
            LM_TRY(add_prefill(lm, found, error));
    }
    return MIDGE_OK;
}

// The context -------------------------------------------------------------------------------------

// An older model makes its own mask. The context is then the longest axis of its cache, unless the
// metadata gives less.
static int32_t find_context_length(const midge_lm *lm) {
    int32_t length = midge_lm_mask_width(&lm->decode, LM_MASK);
    if (length)
        return length;
    for (size_t i = 0; i < lm->cache.count; i++) {
        const midge_shape *shape = &lm->cache.tensors[i].shape;
        for (int32_t axis = 0; axis < shape->rank; axis++)
            length = shape->dims[axis] > length ? shape->dims[axis] : length;
    }
    return lm->metadata.context_length > 0 ? LM_MIN(lm->metadata.context_length, length) : length;
}

static bool has_extent(const midge_shape *shape, int32_t extent) {
    for (int32_t axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] == extent)
            return true;
    }
    return false;
}

// A convolution's or a recurrent layer's state may be as wide as the context is long, so those are
// known by their names.
bool midge_lm_has_every_position(const midge_lm *lm, const midge_tensor *cache) {
    return has_extent(&cache->shape, lm->info.context_length) &&
           !has_extent(&cache->shape, midge_lm_mask_width(&lm->decode, LM_LOCAL_MASK)) &&
           !starts_with(cache->name, "kv_cache_c_") && !starts_with(cache->name, "kv_cache_r_");
}

static midge_status describe_context(midge_lm *lm, midge_error *error) {
    lm->info.cache_bytes = lm->cache.bytes;
    lm->info.context_length = find_context_length(lm);
    if (lm->info.context_length < 1 || lm->info.context_length > MOST_POSITIONS)
        return LM_UNSUPPORTED(error, "the context has %d tokens, and must have from 1 to %d",
                              (int)lm->info.context_length, MOST_POSITIONS);
    const int32_t ring = midge_lm_mask_width(&lm->decode, LM_LOCAL_MASK);
    if (ring && ring < lm->info.context_length && lm->metadata.sliding_window <= 0)
        return LM_DAMAGED(error,
                          "the model has a sliding window, but the file does not give its size");
    lm->info.keeps_every_position = !lm->metadata.overwrites_cache && !ring;
    for (size_t i = 0; i < lm->cache.count; i++)
        lm->info.keeps_every_position &= midge_lm_has_every_position(lm, &lm->cache.tensors[i]);
    return MIDGE_OK;
}

// Opening -----------------------------------------------------------------------------------------

static midge_status open_embedders(midge_lm *lm, midge_error *error) {
    for (size_t i = 0; i < LM_EMBEDDER_COUNT; i++) {
        const lm_input input = (lm_input)(LM_EMBEDDINGS + i);
        for (size_t k = 0; k <= lm->info.prefill_length_count; k++) {
            const lm_signature *user = k ? &lm->prefills[k - 1] : &lm->decode;
            if (user->inputs[input] < 0)
                continue;
            if (!lm->embedders[i].model)
                LM_TRY(midge_lm_open_part(&lm->container, (lm_part)(LM_EMBEDDER + i),
                                          &lm->embedders[i].model, error));
            LM_TRY(midge_lm_check_embedder(&lm->embedders[i], user, input, error));
        }
    }
    return MIDGE_OK;
}

static midge_status read_tokenizer(midge_lm *lm, midge_error *error) {
    const bool is_sentencepiece = lm->container.parts[LM_SENTENCEPIECE];
    LM_TRY(midge_lm_read_part(&lm->container,
                              is_sentencepiece ? LM_SENTENCEPIECE : LM_HUGGING_FACE_TOKENIZER,
                              &lm->info.tokenizer, error));
    if (lm->info.tokenizer.size)
        lm->info.tokenizer_kind = is_sentencepiece ? MIDGE_SENTENCEPIECE : MIDGE_HUGGING_FACE;
    return MIDGE_OK;
}

static midge_status check_metadata(const midge_lm *lm, midge_error *error) {
    const int32_t vocabulary = lm->info.vocabulary_size;
    for (size_t i = 0; i < lm->metadata.token_count; i++) {
        const int32_t token = lm->metadata.tokens[i];
        if (token < 0 || token >= vocabulary)
            return LM_DAMAGED(error, "the metadata names the token %d, but the model has %d tokens",
                              (int)token, (int)vocabulary);
    }
    if (midge_lm_check_sampling(lm->info.sampling, NULL) != MIDGE_OK)
        return LM_DAMAGED(error, "the metadata's temperature or top_p is out of range");
    return MIDGE_OK;
}

static midge_status read_language_model(midge_lm *lm, midge_error *error) {
    lm_container *container = &lm->container;
    LM_TRY(midge_lm_list_sections(container, error));
    lm->info.format = container->format;
    lm->info.sections = container->sections;
    lm->info.section_count = container->section_count;
    lm->info.main_model = container->parts[LM_MAIN_MODEL];
    if (!lm->info.main_model)
        return LM_DAMAGED(error,
                          "this %s is not a language model: it has no tf_lite_prefill_decode",
                          container->format == MIDGE_LM_TASK ? "zip archive" : "file");
    LM_TRY(midge_lm_read_metadata(container, &lm->metadata, &lm->info, error));
    LM_TRY(read_tokenizer(lm, error));
    LM_TRY(midge_lm_open_part(container, LM_MAIN_MODEL, &lm->model, error));
    LM_TRY(find_decode(lm, error));
    LM_TRY(midge_lm_lay_out_cache(&lm->decode, &lm->cache, error));
    LM_TRY(find_prefills(lm, error));
    LM_TRY(describe_context(lm, error));
    LM_TRY(open_embedders(lm, error));
    return check_metadata(lm, error);
}

static midge_status open_language_model(const char *path, const void *bytes, size_t size,
                                        midge_lm **lm, midge_error *error) {
    if (lm)
        *lm = NULL;
    if (!lm || (!path && !bytes))
        return LM_BAD_ARGUMENT(error, "the file or the result is NULL");
    midge_lm *made = calloc(1, sizeof *made);
    if (!made)
        return LM_NO_MEMORY(error);
    atomic_init(&made->reference_count, 1);
    made->container = (lm_container){.path = path, .bytes = bytes, .size = size};
    const midge_status status = read_language_model(made, error);
    made->container.path = NULL; // It is the caller's.
    if (status == MIDGE_OK) {
        *lm = made;
        return MIDGE_OK;
    }
    midge_lm_free(made);
    // The errors of the main library already name the file.
    if (error && path && status != MIDGE_ERROR_SYSTEM && !starts_with(error->message, path))
        midge_lm_set_error(error, status, "%.200s: %s", path, error->message);
    return status;
}

midge_status midge_lm_open(const char *path, midge_lm **lm, midge_error *error) {
    return open_language_model(path, NULL, 0, lm, error);
}

midge_status midge_lm_from_bytes(const void *bytes, size_t size, midge_lm **lm,
                                 midge_error *error) {
    return open_language_model(NULL, bytes, size, lm, error);
}

const midge_lm_info *midge_lm_describe(const midge_lm *lm) {
    return lm ? &lm->info : NULL;
}

void midge_lm_free(midge_lm *lm) {
    if (!lm || atomic_fetch_sub(&lm->reference_count, 1) > 1)
        return;
    midge_lm_release_cache_layout(&lm->cache);
    midge_lm_release_metadata(&lm->metadata);
    free((void *)lm->info.tokenizer.bytes);
    for (size_t i = 0; i < LM_EMBEDDER_COUNT; i++)
        midge_model_free(lm->embedders[i].model);
    for (size_t i = 0; i < LM_MAX_SIGNATURES; i++)
        midge_lm_release_signature(&lm->signatures[i]);
    midge_model_free(lm->model);
    free(lm);
}
