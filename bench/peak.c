// Prints the rates of bare loops of multiply-adds on one core, as JSON. Each type of number gets
// the fastest instructions that the compiler's flags allow.

#include <stdio.h>

#include "base/common.h"
#include "os/os.h"

// Each macro takes the sums and two factors. Its *_PRODUCTS is how many multiply-adds that does.
#if defined(__AVX2__)
#include <immintrin.h>
#define REGISTER "+v"
#ifdef __AVX512BW__
typedef __m512 floats;
typedef __m512i integers;
#define X86(name) _mm512_##name
#else
typedef __m256 floats;
typedef __m256i integers;
#define X86(name) _mm256_##name
#endif
#define FLOAT(sums, a, b) X86(fmadd_ps)(a, b, sums)
#if defined(__AVX512VNNI__)
#define INT8 X86(dpbusd_epi32)
#define INT16 X86(dpwssd_epi32)
#elif defined(__AVXVNNI__)
#define INT8 _mm256_dpbusd_avx_epi32
#define INT16 _mm256_dpwssd_avx_epi32
#else
// These sums have 16 bits. A kernel must also widen them now and then, so it cannot be this fast.
#define INT8(sums, a, b) X86(add_epi16)(sums, X86(maddubs_epi16)(a, b))
#define INT16(sums, a, b) X86(add_epi32)(sums, X86(madd_epi16)(a, b))
#endif
enum { INT8_PRODUCTS = sizeof(integers), INT16_PRODUCTS = sizeof(integers) / 2 };

#elif defined(__aarch64__)
#include <arm_neon.h>
#define REGISTER "+w"
typedef float32x4_t floats;
typedef int32x4_t integers;
#define FLOAT vfmaq_f32
#define INT16(sums, a, b) vmlal_high_s16(sums, (int16x8_t)(a), (int16x8_t)(b))
#if defined(__ARM_FEATURE_MATMUL_INT8)
#define INT8(sums, a, b) vmmlaq_s32(sums, (int8x16_t)(a), (int8x16_t)(b))
enum { INT8_PRODUCTS = 32, INT16_PRODUCTS = 4 };
#elif defined(__ARM_FEATURE_DOTPROD)
#define INT8(sums, a, b) vdotq_s32(sums, (int8x16_t)(a), (int8x16_t)(b))
enum { INT8_PRODUCTS = 16, INT16_PRODUCTS = 4 };
#else
#define INT8(sums, a, b) (integers) vmlal_high_s8((int16x8_t)(sums), (int8x16_t)(a), (int8x16_t)(b))
enum { INT8_PRODUCTS = 8, INT16_PRODUCTS = 4 };
#endif
#endif

#ifdef REGISTER
enum { SUMS = 12, ROUNDS = 1 << 18, TRIES = 50 };

// Makes the compiler forget what a vector holds.
#define HIDE(vector) __asm__ volatile("" : REGISTER(vector))

#define BARE_LOOP(name, type, multiply_add)                                                        \
    static void name(void) {                                                                       \
        type sums[SUMS] = {{0}}, factor = {1};                                                     \
        for (size_t round = 0; round < ROUNDS; round++) {                                          \
            _Pragma("GCC unroll 12") for (size_t i = 0; i < SUMS; i++) {                           \
                HIDE(factor);                                                                      \
                sums[i] = multiply_add(sums[i], factor, factor);                                   \
                HIDE(sums[i]);                                                                     \
            }                                                                                      \
        }                                                                                          \
    }

BARE_LOOP(multiply_floats, floats, FLOAT)
BARE_LOOP(multiply_int8, integers, INT8)
BARE_LOOP(multiply_int16, integers, INT16)

static double rate(void (*loop)(void), size_t products) {
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        const uint64_t start = midge_os_now();
        loop();
        const uint64_t nanoseconds = midge_os_now() - start;
        least = MIDGE_MIN(least, nanoseconds);
    }
    return 1e9 * SUMS * ROUNDS * (double)products / (double)least;
}

int main(void) {
    const double float_rate = rate(multiply_floats, sizeof(floats) / sizeof(float));
    const double int8_rate = rate(multiply_int8, INT8_PRODUCTS);
    const double int16_rate = rate(multiply_int16, INT16_PRODUCTS);
    printf("{\"float\": %.4g, \"int8\": %.4g, \"int16\": %.4g}\n", float_rate, int8_rate,
           int16_rate);
    return 0;
}
#else
int main(void) {
    puts("{}"); // The peak of this processor is not known.
    return 0;
}
#endif
