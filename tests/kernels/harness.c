#define _DEFAULT_SOURCE // For MAP_ANONYMOUS.

#include "harness.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#ifdef _WIN32
#include <signal.h>
#include <windows.h>
#elif !defined(__wasi__)
#include <signal.h>
#include <sys/mman.h>
#endif

#include "random.h"

enum { SLOTS = 16, SLOT_BYTES = 1 << 20, GUARD_BYTES = 1 << 16 }; // Whole pages on any machine.

trial current;

static char title[128];
static uint64_t seed;
static uint8_t *slots[SLOTS];
static size_t slots_used;

void begin(const char *kernel) {
    snprintf(title, sizeof title, "%s %s, round %u", current.table, kernel,
             (unsigned)current.round);
    if (current.is_timing)
        printf("%-12s %-28s", current.table, kernel);
    seed = current.round;
    for (const char *letter = kernel; *letter; letter++)
        seed = seed * 1000003 + (uint8_t)*letter;
    slots_used = 0;
}

// Reading the clock costs as much as a small kernel, so the runs between readings double.
bool runs_again(double operations) {
    static uint32_t runs;
    static clock_t start;
    if (!current.is_timing)
        return false;
    if (runs++ == 0)
        start = clock();
    if (runs & (runs - 1))
        return true;
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    if (seconds < 0.02)
        return true;
    printf(" %9.2f\n", operations * (runs - 1) / seconds / 1e9);
    runs = 0;
    return false;
}

// Buffers -----------------------------------------------------------------------------------------

#ifdef __wasi__
// WebAssembly cannot protect pages, so there only the results are checked.
static uint8_t *map_slot(void) {
    return aligned_alloc(GUARD_BYTES, SLOT_BYTES);
}
#else
static void report_fault(int number) {
    static const char message[] = ": touched memory outside its buffers\n";
    (void)number;
    (void)!write(STDERR_FILENO, title, (unsigned)strlen(title));
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

static uint8_t *map_slot(void) {
#ifdef _WIN32
    uint8_t *pages = VirtualAlloc(NULL, SLOT_BYTES + 2 * GUARD_BYTES, MEM_RESERVE, PAGE_NOACCESS);
    if (!pages || !VirtualAlloc(pages + GUARD_BYTES, SLOT_BYTES, MEM_COMMIT, PAGE_READWRITE))
        abort();
#else
    uint8_t *pages =
        mmap(NULL, SLOT_BYTES + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + GUARD_BYTES, SLOT_BYTES, PROT_READ | PROT_WRITE))
        abort();
#endif
    signal(SIGSEGV, report_fault);
    return pages + GUARD_BYTES;
}
#endif

void *guarded(size_t bytes) {
    if (slots_used == SLOTS || bytes > SLOT_BYTES)
        abort();
    if (!slots[slots_used])
        slots[slots_used] = map_slot();
    uint8_t *buffer = slots[slots_used++] + (current.round % 2 ? 0 : SLOT_BYTES - bytes);
    for (size_t i = 0; i < bytes; i++)
        buffer[i] = (uint8_t)(random_bits(&seed) >> 24);
    return buffer;
}

void *guarded_copy(const void *from, size_t bytes) {
    return memcpy(guarded(bytes), from, bytes);
}

float *guarded_floats(size_t count) {
    float *values = guarded(count * sizeof(float));
    for (size_t i = 0; i < count; i++)
        values[i] = draw_float();
    return values;
}

// Random choices ----------------------------------------------------------------------------------

int32_t draw(int32_t low, int32_t high) {
    return random_between(&seed, low, high);
}

bool one_in(int32_t count) {
    return !current.is_timing && draw(1, count) == 1;
}

uint32_t draw_size(uint32_t most) {
    if (current.is_timing)
        return most;
    const int32_t limit = (int32_t)midge_divide_up(most, (size_t)1 << draw(0, 2));
    return (uint32_t)draw(1, limit);
}

size_t draw_gap(void) {
    return one_in(2) ? (size_t)draw(1, 5) : 0;
}

float draw_float(void) {
    return (float)(int32_t)random_bits(&seed) * 0x1p-31f;
}

float draw_any_float(void) {
    static const float edges[] = {0.0f,    1.0f,    0.5f,      3.0f,      88.7f,    103.9f,
                                  FLT_MIN, FLT_MAX, 0x1p-149f, 0x1p-130f, INFINITY, NAN};
    float value = ldexpf(draw_float(), draw(-2, 7));
    if (one_in(4)) {
        const uint32_t bits = random_bits(&seed);
        memcpy(&value, &bits, sizeof value);
    } else if (one_in(4)) {
        value = copysignf(edges[draw(0, MIDGE_COUNT(edges) - 1)], value);
    }
    return current.flushes_subnormals && fpclassify(value) == FP_SUBNORMAL ? 0.0f : value;
}

midge_range draw_range(void) {
    return one_in(2) ? (midge_range){-0.25f, 0.75f} : (midge_range){-INFINITY, INFINITY};
}

midge_q8 draw_format(void) {
    midge_q8 format = {one_in(2) ? 0 : 0x80, 0, 0, UINT8_MAX};
    format.zero_point = (uint8_t)draw(0, UINT8_MAX);
    if (one_in(3)) {
        format.min = (uint8_t)draw(0, 100);
        format.max = (uint8_t)draw(150, UINT8_MAX);
    }
    return format;
}

// Powers of two make ties common.
midge_multiplier draw_multiplier(int32_t most_exponent) {
    if (one_in(30))
        return (midge_multiplier){0, 0};
    const int32_t mantissa = one_in(4)    ? 1 << 30
                             : one_in(10) ? INT32_MAX
                                          : draw(1 << 30, INT32_MAX);
    return (midge_multiplier){mantissa, one_in(8) ? draw(-31, most_exponent)
                                                  : draw(-12, MIDGE_MIN(most_exponent, 2))};
}

// Comparisons -------------------------------------------------------------------------------------

static _Noreturn void fail(size_t index, double got, double wanted) {
    fprintf(stderr, "%s: element %zu is %.9g, and should be %.9g\n", title, index, got, wanted);
    exit(1);
}

void expect_bytes(const void *got, const void *wanted, size_t count) {
    const uint8_t *a = got, *b = wanted;
    for (size_t i = 0; i < count; i++) {
        if (a[i] != b[i])
            fail(i, a[i], b[i]);
    }
}

void expect_near(float got, double wanted, double tolerance, size_t index) {
    if (current.flushes_subnormals && got == 0.0f && fabs(wanted) < (double)FLT_MIN)
        return;
    const bool is_near =
        isnan(wanted)
            ? isnan(got)
            : got == (float)wanted || (isfinite(wanted) && fabs((double)got - wanted) <= tolerance);
    if (!is_near)
        fail(index, (double)got, wanted);
}

void expect_gaps(const void *got, const void *before, size_t rows, size_t stride,
                 size_t row_bytes) {
    for (size_t at = row_bytes; at < (rows - 1) * stride; at += stride)
        expect_bytes((const uint8_t *)got + at, (const uint8_t *)before + at, stride - row_bytes);
}
