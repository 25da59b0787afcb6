#include "stops.h"

#include <stdlib.h>
#include <string.h>

// Numbers the model's stops, then the caller's single tokens, and then the caller's sequences.
static midge_token_sequence stop_at(const midge_lm_info *info, const midge_sampling *sampling,
                                    size_t index) {
    if (index < info->stop_count)
        return (midge_token_sequence){info->stops[index].tokens, info->stops[index].token_count};
    index -= info->stop_count;
    return index < sampling->stop_token_count
               ? (midge_token_sequence){sampling->stop_tokens + index, 1}
               : sampling->stop_sequences[index - sampling->stop_token_count];
}

midge_status midge_lm_set_stops(lm_stops *stops, const midge_lm_info *info,
                                const midge_sampling *sampling, midge_error *error) {
    const size_t listed =
        sampling->ignore_stop_tokens
            ? 0
            : info->stop_count + sampling->stop_token_count + sampling->stop_sequence_count;
    uint64_t bytes = 1;
    for (size_t i = 0; i < listed; i++)
        bytes += sizeof(midge_token_sequence) +
                 (uint64_t)stop_at(info, sampling, i).count * sizeof(int32_t);
    lm_stops made = {bytes <= SIZE_MAX / 2 ? malloc((size_t)bytes) : NULL};
    if (!made.sequences)
        return LM_NO_MEMORY(error);
    int32_t *tokens = (int32_t *)(made.sequences + listed);
    for (size_t i = 0; i < listed; i++) {
        const midge_token_sequence stop = stop_at(info, sampling, i);
        if (!stop.count) // The file gives this one as text.
            continue;
        memcpy(tokens, stop.tokens, stop.count * sizeof *tokens);
        made.sequences[made.count++] = (midge_token_sequence){tokens, stop.count};
        tokens += stop.count;
    }
    midge_lm_release_stops(stops);
    *stops = made;
    return MIDGE_OK;
}

void midge_lm_release_stops(lm_stops *stops) {
    free(stops->sequences);
}

size_t midge_lm_stop_at_end(const lm_stops *stops, const int32_t *tokens, size_t count) {
    size_t shortest = 0;
    for (size_t i = 0; i < stops->count; i++) {
        const midge_token_sequence stop = stops->sequences[i];
        if (stop.count <= count && (!shortest || stop.count < shortest) &&
            !memcmp(tokens + count - stop.count, stop.tokens, stop.count * sizeof *tokens))
            shortest = stop.count;
    }
    return shortest;
}

bool midge_lm_may_become_stop(const lm_stops *stops, const int32_t *tokens, size_t count) {
    for (size_t i = 0; i < stops->count; i++) {
        const midge_token_sequence stop = stops->sequences[i];
        if (stop.count > count && !memcmp(tokens, stop.tokens, count * sizeof *tokens))
            return true;
    }
    return false;
}
