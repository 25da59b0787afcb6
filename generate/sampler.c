#include "sampler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A token whose logit is this far below the best, after scaling, has less than a trillionth of the
// best one's probability. It is left out.
#define NEGLIGIBLE_LOGIT 28.0f

midge_status midge_lm_check_sampling(const midge_sampling *sampling, midge_error *error) {
    if (!(sampling->temperature >= 0 && isfinite(sampling->temperature)))
        return LM_BAD_ARGUMENT(error, "the temperature is %g, expected a number of at least 0",
                               (double)sampling->temperature);
    if (!(sampling->top_p >= 0 && sampling->top_p <= 1))
        return LM_BAD_ARGUMENT(error, "top_p is %g, expected a number from 0 to 1",
                               (double)sampling->top_p);
    return MIDGE_OK;
}

// The first token with the greatest logit, or -1. Few blocks have a logit above the best so far,
// and compilers turn the loop that looks for one into vector code.
static int32_t find_likeliest(const float *logits, int32_t count) {
    enum { BLOCK = 64 };
    float best = -INFINITY;
    int32_t found = -1;
    for (int32_t start = 0, size; start < count; start += size) {
        size = LM_MIN(count - start, BLOCK);
        int has_better = size < BLOCK;
        if (!has_better) {
            for (int32_t i = 0; i < BLOCK; i++)
                has_better |= logits[start + i] > best;
        }
        for (int32_t token = start; has_better && token < start + size; token++) {
            if (logits[token] > best) {
                best = logits[token];
                found = token;
            }
        }
    }
    return isfinite(best) ? found : -1;
}

// Puts likelier candidates first. Ties go to the lower token, so that every qsort agrees.
static int compare_candidates(const void *first, const void *second) {
    const lm_candidate *a = first, *b = second;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return (a->token > b->token) - (a->token < b->token);
}

// Lists the tokens with a logit of at least `least`, or the `most` likeliest of them. Whenever the
// list has grown to twice `most`, it is cut back and `least` is raised.
static size_t list_candidates(const float *logits, int32_t count, float least, size_t most,
                              lm_candidate *list) {
    size_t size = 0;
    for (int32_t token = 0; token < count; token++) {
        if (logits[token] >= least)
            list[size++] = (lm_candidate){logits[token], token};
        if (size > most && (size == 2 * most || token == count - 1)) {
            qsort(list, size, sizeof *list, compare_candidates);
            size = most;
            least = list[size - 1].score;
        }
    }
    return size;
}

// Weights are from 0 to 1. Their exponent and next three bits put them into bins, in order of size.
enum { BIN_SHIFT = 20, BIN_COUNT = 1024 };

static uint32_t bin_of(float weight) {
    uint32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    return bits >> BIN_SHIFT & (BIN_COUNT - 1);
}

// Keeps the fewest candidates whose weights reach the fraction `p` of the total, which it updates.
// Only the bin in which that fraction is reached has to be sorted.
static size_t keep_top_p(lm_candidate *list, size_t size, double p, double *total) {
    double bins[BIN_COUNT] = {0};
    for (size_t i = 0; i < size; i++)
        bins[bin_of(list[i].score)] += (double)list[i].score;
    const double wanted = p * *total;
    uint32_t last = bin_of(1);
    for (*total = 0; last > 0 && *total + bins[last] < wanted; last--)
        *total += bins[last];

    // Those in higher bins come first, and then those in the last.
    size_t kept = 0, end = 0;
    for (size_t i = 0; i < size; i++) {
        const lm_candidate candidate = list[i];
        if (bin_of(candidate.score) >= last)
            list[end++] = candidate;
        if (bin_of(candidate.score) > last) {
            list[end - 1] = list[kept];
            list[kept++] = candidate;
        }
    }
    qsort(list + kept, end - kept, sizeof *list, compare_candidates);
    for (; kept < end && (kept == 0 || *total < wanted); kept++)
        *total += (double)list[kept].score;
    return kept;
}

// A number from 0 up to 1, by SplitMix64.
static double next_uniform(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

int32_t midge_lm_sample(lm_sampler *sampler, const float *logits, int32_t count) {
    const midge_sampling *settings = &sampler->settings;
    const int32_t likeliest = find_likeliest(logits, count);
    if (likeliest < 0 || settings->temperature == 0 || settings->top_k == 1)
        return likeliest;

    lm_candidate *list = sampler->candidates;
    const float best = logits[likeliest];
    const size_t most = settings->top_k ? LM_MIN(settings->top_k, (size_t)count) : (size_t)count;
    size_t size =
        list_candidates(logits, count, best - NEGLIGIBLE_LOGIT * settings->temperature, most, list);
    double total = 0;
    for (size_t i = 0; i < size; i++) {
        list[i].score = expf((list[i].score - best) / settings->temperature);
        total += (double)list[i].score;
    }
    if (settings->top_p < 1)
        size = keep_top_p(list, size, (double)settings->top_p, &total);

    double left = next_uniform(&sampler->random_state) * total;
    for (size_t i = 0; i < size; i++) {
        left -= (double)list[i].score;
        if (left < 0)
            return list[i].token;
    }
    return likeliest; // Rounding has left a remainder.
}
