// Prints the rates of bare loops of multiply-adds on one core, as JSON. It is built for the machine
// that builds it, and uses the best instructions that the kernels would.

#if defined(__AVX512VNNI__)
#define INSTRUCTION_SET "avx512vnni"
#define DOT_DEPTH 4
#define DOT _mm512_dpbusd_epi32
#endif

#if defined(__AVX512BW__)
#include "kernels/avx512/vector.h"
#elif defined(__AVX2__)
#include "kernels/avx2/vector.h"
#else
#include "kernels/portable/vector.h"
#endif

#include <stdio.h>

#include "os/os.h"

enum { SUMS = 12, ROUNDS = 1 << 20, TRIES = 50 };

// Makes the compiler forget what a vector holds.
#ifdef __AVX2__
#define HIDE(vector) __asm__ volatile("" : "+v"(vector))
#else
#define HIDE(vector) __asm__ volatile("" : "+m"(vector))
#endif

#define BARE_LOOP(name, type, one, multiply_add)                                                   \
    static void name(void) {                                                                       \
        type sums[SUMS], factor = one;                                                             \
        UNROLLED                                                                                   \
        for (size_t i = 0; i < SUMS; i++)                                                          \
            sums[i] = one;                                                                         \
        for (size_t round = 0; round < ROUNDS; round++) {                                          \
            UNROLLED                                                                               \
            for (size_t i = 0; i < SUMS; i++) {                                                    \
                HIDE(factor);                                                                      \
                sums[i] = multiply_add(sums[i], factor, factor);                                   \
                HIDE(sums[i]);                                                                     \
            }                                                                                      \
        }                                                                                          \
    }

BARE_LOOP(multiply_floats, f32s, f32_splat(1.0f), f32_multiply_add)
BARE_LOOP(multiply_integers, i32s, i32_splat(1), dot)

static double vectors_per_second(void (*loop)(void)) {
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        const uint64_t start = midge_os_now();
        loop();
        const uint64_t nanoseconds = midge_os_now() - start;
        least = MIDGE_MIN(least, nanoseconds);
    }
    return 1e9 * SUMS * ROUNDS / (double)least;
}

int main(void) {
    printf("{\"float\": %.4g, \"integer\": %.4g}\n", LANES * vectors_per_second(multiply_floats),
           LANES * DOT_DEPTH * vectors_per_second(multiply_integers));
    return 0;
}
