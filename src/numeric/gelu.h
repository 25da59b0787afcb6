// The two definitions of GELU. Steps pass in libm's erfc or tanh, and the code that fills lookup
// tables passes in the portable versions.

#ifndef MIDGE_NUMERIC_GELU_H
#define MIDGE_NUMERIC_GELU_H

static inline float midge_gelu(float x, float (*erfc_of)(float)) {
    const float root_of_half = 0.70710678f;
    return 0.5f * x * erfc_of(-root_of_half * x);
}

static inline float midge_gelu_by_tanh(float x, float (*tanh_of)(float)) {
    const float root_of_2_over_pi = 0.79788456f;
    return 0.5f * x * (1.0f + tanh_of(root_of_2_over_pi * (x + 0.044715f * x * x * x)));
}

#endif
