// Any bytes as a language model's file. All that is said about a model that opens must be readable,
// and a small one must generate without a crash.

#include "fuzz.h"
#include "midge/generate.h"

static void touch_string(midge_string string) {
    touch(string.bytes, string.size);
}

static void check_marker(const midge_lm_marker *marker, int32_t vocabulary_size) {
    touch_string(marker->text);
    for (size_t i = 0; i < marker->token_count; i++)
        require(marker->tokens[i] >= 0 && marker->tokens[i] < vocabulary_size,
                "a marker has the token %d", (int)marker->tokens[i]);
}

static void check_info(const midge_lm_info *info, size_t size) {
    for (size_t i = 0; i < info->section_count; i++) {
        const midge_lm_section *section = &info->sections[i];
        require(section->offset <= size && section->size <= size - section->offset,
                "%s is outside the file", section->name);
    }
    touch_string(info->tokenizer);
    touch_string(info->chat_template);
    const midge_lm_affixes affixes[] = {info->system, info->user, info->assistant};
    for (size_t i = 0; i < MIDGE_COUNT(affixes); i++) {
        touch_string(affixes[i].prefix);
        touch_string(affixes[i].suffix);
    }
    check_marker(&info->start, info->vocabulary_size);
    check_marker(&info->padding, info->vocabulary_size);
    for (size_t i = 0; i < info->stop_count; i++)
        check_marker(&info->stops[i], info->vocabulary_size);
}

static void generate(midge_lm *lm) {
    static const int32_t prompt[7];
    midge_options limits = MIDGE_OPTIONS_INIT;
    limits.max_memory = 4 << 20;
    const midge_generator_options options = {sizeof options, &limits};
    midge_generator *generator;
    if (midge_generator_create(lm, &options, &generator, NULL) != MIDGE_OK)
        return;
    // The second prompt goes back in the cache.
    for (size_t length = MIDGE_COUNT(prompt); length > 4; length -= 2) {
        int32_t token;
        if (midge_generator_start(generator, prompt, length, NULL, NULL) == MIDGE_OK &&
            midge_generator_next(generator, &token, NULL) == MIDGE_OK)
            require(token >= MIDGE_CONTEXT_FULL && token < midge_lm_describe(lm)->vocabulary_size,
                    "the token is %d", (int)token);
    }
    midge_generator_free(generator);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    midge_lm *lm;
    midge_error error = {MIDGE_OK};
    const midge_status status = midge_lm_from_bytes(bytes, size, &lm, &error);
    if (status != MIDGE_OK) {
        require(!lm && error.status == status && error.message[0], "a refusal has no reason");
        return 0;
    }
    check_info(midge_lm_describe(lm), size);
    generate(lm);
    midge_lm_free(lm);
    return 0;
}
