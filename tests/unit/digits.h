// The demo's model, for the tests of the public API.

#ifndef MIDGE_TESTS_DIGITS_H
#define MIDGE_TESTS_DIGITS_H

#include "api.h"

#include <stdio.h>

enum { SIDE = 16, PIXELS = SIDE * SIDE, DIGITS = 10 };

// The file's bytes and a model of them, from load_digits until free_digits.
static struct {
    _Alignas(8) uint8_t bytes[1 << 16];
    size_t size;
    midge_model *model;
} digits;

static inline int load_digits(void **state) {
    (void)state;
    FILE *file = fopen(DIGITS_PATH, "rb");
    if (!file)
        return 1;
    digits.size = fread(digits.bytes, 1, sizeof digits.bytes, file);
    fclose(file);
    return (int)midge_model_from_bytes(digits.bytes, digits.size, &digits.model, NULL);
}

static inline int free_digits(void **state) {
    (void)state;
    midge_model_free(digits.model);
    return 0;
}

// A 0 or a 1, black on white.
static inline void draw_digit(int digit, int8_t *pixels) {
    for (int i = 0; i < PIXELS; i++) {
        const int x = 2 * (i % SIDE) - (SIDE - 1), y = 2 * (i / SIDE) - (SIDE - 1);
        const int distance = 2 * x * x + y * y;
        const bool is_ink = digit ? abs(x) < 4 : distance > 90 && distance < 270;
        pixels[i] = is_ink ? INT8_MIN : INT8_MAX;
    }
}

static inline int best_digit(const int8_t *scores) {
    int best = 0;
    for (int digit = 1; digit < DIGITS; digit++)
        best = scores[digit] > scores[best] ? digit : best;
    return best;
}

static inline bool tells_0_from_1(midge_interpreter *net) {
    for (int digit = 0; digit < 2; digit++) {
        draw_digit(digit, midge_input(net, 0).data);
        if (midge_invoke(net, NULL) || best_digit(midge_output(net, 0).data) != digit)
            return false;
    }
    return true;
}

#endif
