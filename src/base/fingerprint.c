#include "base/fingerprint.h"

#include "base/type.h"

#define PRIME_0 UINT64_C(0xc3a5c85c97cb3127)
#define PRIME_1 UINT64_C(0xb492b66fbe98f273)
#define PRIME_2 UINT64_C(0x9ae16a3b2f90404f)

enum { BLOCK_BYTES = 64, SEED = 81 };

static uint64_t fingerprint_word(const uint8_t *bytes, size_t index) {
    return (uint64_t)midge_load_integer(MIDGE_UINT64, bytes, index);
}

static uint64_t half_word(const uint8_t *bytes) {
    return (uint64_t)midge_load_integer(MIDGE_UINT32, bytes, 0);
}

static uint64_t rotate_right(uint64_t value, int bits) {
    return value >> bits | value << (64 - bits);
}

static uint64_t fold_bits(uint64_t value) {
    return value ^ value >> 47;
}

static uint64_t mix(uint64_t a, uint64_t b, uint64_t factor) {
    return fold_bits((b ^ fold_bits((a ^ b) * factor)) * factor) * factor;
}

// The result of mixing two words from the front of a key with two from the back: first into two
// words, and then into one.
typedef struct {
    uint64_t partial;
    uint64_t hash;
} digest;

static digest mix_ends(const uint64_t words[4], uint64_t salt, uint64_t factor) {
    const uint64_t partial =
        rotate_right(words[0] + words[1], 43) + rotate_right(words[2], 30) + words[3];
    const uint64_t other = words[0] + rotate_right(words[1] + salt, 18) + words[2];
    return (digest){partial, mix(partial, other, factor)};
}

static uint64_t hash_one_block(const uint8_t *key, size_t size) {
    const uint8_t *end = key + size;
    const uint64_t factor = PRIME_2 + 2 * (uint64_t)size;
    if (size < 8)
        return mix(size + (half_word(key) << 3), half_word(end - 4), factor);
    const uint64_t last = fingerprint_word(end - 8, 0);
    if (size <= 16) {
        const uint64_t first = fingerprint_word(key, 0) + PRIME_2;
        return mix(rotate_right(last, 37) * factor + first,
                   (rotate_right(first, 25) + last) * factor, factor);
    }
    const uint64_t outer[] = {fingerprint_word(key, 0) * (size <= 32 ? PRIME_1 : PRIME_2),
                              fingerprint_word(key, 1), last * factor,
                              fingerprint_word(end - 16, 0) * PRIME_2};
    const digest ends = mix_ends(outer, PRIME_2, factor);
    if (size <= 32)
        return ends.hash;
    const uint64_t inner[] = {fingerprint_word(key, 2) * factor, fingerprint_word(key, 3),
                              (ends.partial + fingerprint_word(end - 32, 0)) * factor,
                              (ends.hash + fingerprint_word(end - 24, 0)) * factor};
    return mix_ends(inner, outer[0], factor).hash;
}

// Longer keys -------------------------------------------------------------------------------------

typedef struct {
    uint64_t sum;
    uint64_t stir;
} lane;

typedef struct {
    uint64_t carried[3];
    lane front; // `front` and `back` come from the two halves of the last block.
    lane back;
} sponge;

static lane absorb_half(const uint8_t *half, lane seed) {
    const uint64_t head = seed.sum + fingerprint_word(half, 0);
    const uint64_t body = head + fingerprint_word(half, 1) + fingerprint_word(half, 2);
    const uint64_t stirred = rotate_right(seed.stir + head + fingerprint_word(half, 3), 21);
    return (lane){body + fingerprint_word(half, 3), stirred + rotate_right(body, 44) + head};
}

static sponge absorb(const sponge *old, const uint8_t *block, uint64_t factor, uint64_t weight) {
    const uint64_t *carried = old->carried;
    const lane front = old->front, back = old->back;
    const uint64_t a =
        rotate_right(carried[0] + carried[1] + front.sum + fingerprint_word(block, 1), 37) *
            factor ^
        back.stir * weight;
    const uint64_t b =
        rotate_right(carried[1] + front.stir + fingerprint_word(block, 6), 42) * factor +
        front.sum * weight + fingerprint_word(block, 5);
    const uint64_t c = rotate_right(carried[2] + back.sum, 33) * factor;
    return (sponge){
        {c, b, a},
        absorb_half(block, (lane){front.stir * factor, a + back.sum}),
        absorb_half(block + BLOCK_BYTES / 2, (lane){c + back.stir, b + fingerprint_word(block, 2)}),
    };
}

uint64_t midge_fingerprint(const uint8_t *key, size_t size) {
    if (size <= BLOCK_BYTES)
        return hash_one_block(key, size);

    const uint64_t spread = SEED * PRIME_1 + 113;
    sponge state = {.carried = {SEED * PRIME_2 + fingerprint_word(key, 0), spread,
                                fold_bits(spread * PRIME_2 + 113) * PRIME_2}};
    for (size_t done = 0; size - done > BLOCK_BYTES; done += BLOCK_BYTES)
        state = absorb(&state, key + done, PRIME_1, 1);

    // The last block overlaps the one before.
    const uint64_t factor = PRIME_1 + 2 * (state.carried[2] & 0xff);
    state.back.sum += (size - 1) % BLOCK_BYTES;
    state.front.sum += state.back.sum;
    state.back.sum += state.front.sum;
    state = absorb(&state, key + size - BLOCK_BYTES, factor, 9);

    const uint64_t sums = mix(state.front.sum, state.back.sum, factor);
    const uint64_t stirs = mix(state.front.stir, state.back.stir, factor);
    return mix(sums + fold_bits(state.carried[1]) * PRIME_0 + state.carried[2],
               stirs + state.carried[0], factor);
}
