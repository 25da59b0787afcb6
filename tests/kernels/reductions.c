// The kernels that reduce and search.

#include <math.h>

#include "harness.h"
#include "kernels/reductions.h"

static const midge_reducer key_types[] = {MIDGE_MAX_F32, MIDGE_MAX_I32, MIDGE_MAX_I16,
                                          MIDGE_MAX_U8};

static int32_t draw_flip(midge_reducer reducer) {
    switch (reducer) {
    case MIDGE_MAX_F32:
        return draw(0, 1) * INT32_MIN;
    case MIDGE_SUM_U8:
    case MIDGE_MAX_U8:
        return draw(0, 1) * 0x80 ^ draw(0, 1) * UINT8_MAX;
    case MIDGE_MAX_I16:
    case MIDGE_MAX_I32:
    case MIDGE_MAX_I64:
        return -draw(0, 1);
    default:
        return 0;
    }
}

// Floats are quarters, so that they often tie and their sums are exact. Factors are 1 or -1, with a
// few of 2.
static const uint8_t *draw_elements(midge_reducer reducer, size_t bytes) {
    static const float special[] = {NAN, INFINITY, -INFINITY, -0.0f};
    uint8_t *elements = guarded(bytes);
    const bool has_special = one_in(3);
    for (size_t i = 0; reducer <= MIDGE_MAX_F32 && i < bytes / sizeof(float); i++) {
        float value = (float)draw(-40, 40) / 4;
        if (reducer == MIDGE_PRODUCT_F32)
            value = one_in(50) ? 2.0f : copysignf(1.0f, value);
        ((float *)elements)[i] = has_special && one_in(30) ? special[draw(0, 3)] : value;
    }
    const bool multiplies = reducer == MIDGE_PRODUCT_I32 || reducer == MIDGE_PRODUCT_I64;
    for (size_t i = 0; multiplies && i < bytes; i++)
        elements[i] |= 1; // Even factors would soon leave only zero.
    return elements;
}

static midge_reduce_job draw_reduce_job(midge_reducer reducer, uint32_t most_groups) {
    const size_t size = midge_reducer_input_bytes(reducer);
    const bool has_columns = one_in(2);
    midge_reduce_job job = {.columns = has_columns ? draw_size(300) : 1,
                            .flip = draw_flip(reducer)};
    job.terms.count = draw_size(has_columns ? 40 : 600);
    job.terms.stride = has_columns ? (job.columns + draw_gap()) * size : size;
    const size_t group_bytes = span(job.terms.count, job.terms.stride, job.columns * size);
    job.groups.count = draw_size(most_groups);
    job.groups.stride = group_bytes + draw_gap() * size;
    const size_t item_bytes = span(job.groups.count, job.groups.stride, group_bytes);
    job.items.count = draw_size(has_columns ? 2 : 35);
    job.items.stride = item_bytes + draw_gap() * size;
    const size_t bytes = span(job.items.count, job.items.stride, item_bytes);
    job.input = draw_elements(reducer, bytes);
    job.end = job.input + bytes;
    return job;
}

static const void *term_of(const midge_reduce_job *job, size_t size, size_t output, size_t term) {
    return job->input + output / job->columns * job->items.stride +
           term / job->terms.count * job->groups.stride +
           term % job->terms.count * job->terms.stride + output % job->columns * size;
}

static float flipped_float(const void *element, int32_t flip) {
    return flip ? -*(const float *)element : *(const float *)element;
}

static int64_t flipped_integer(size_t size, const void *element, int32_t flip) {
    return flip ^ (size == 1   ? *(const uint8_t *)element
                   : size == 2 ? *(const int16_t *)element
                   : size == 4 ? *(const int32_t *)element
                               : *(const int64_t *)element);
}

static float float_total(midge_reducer reducer, const midge_reduce_job *job, size_t output,
                         float total) {
    for (size_t term = 0; term < job->groups.count * job->terms.count; term++) {
        const float next = flipped_float(term_of(job, sizeof(float), output, term), job->flip);
        total = reducer == MIDGE_SUM_F32       ? total + next
                : reducer == MIDGE_PRODUCT_F32 ? total * next
                                               : MIDGE_MAXIMUM(next, total);
    }
    return total;
}

static int64_t integer_total(midge_reducer reducer, const midge_reduce_job *job, size_t output,
                             int64_t total) {
    const size_t size = midge_reducer_input_bytes(reducer);
    for (size_t term = 0; term < job->groups.count * job->terms.count; term++) {
        const int64_t next = flipped_integer(size, term_of(job, size, output, term), job->flip);
        if (reducer == MIDGE_PRODUCT_I32 || reducer == MIDGE_PRODUCT_I64)
            total = (int64_t)((uint64_t)total * (uint64_t)next);
        else if (reducer == MIDGE_MAX_U8 || midge_reducer_identity(reducer) < 0)
            total = MIDGE_MAX(total, next);
        else
            total = (int64_t)((uint64_t)total + (uint64_t)next);
    }
    return total;
}

static void check_reducer(const midge_reduction_kernels *kernels, midge_reducer reducer) {
    static const char *const names[MIDGE_REDUCERS] = {
        "sum_f32",      "product_f32", "max_f32",     "sum_i32", "product_i32",
        "max_i32",      "sum_i16",     "max_i16",     "sum_u8",  "max_u8",
        "sum_i32_wide", "sum_i64",     "product_i64", "max_i64"};
    enum { START = 3 };
    begin(names[reducer]);
    midge_reduce_job job = draw_reduce_job(reducer, 2);
    const size_t outputs = job.items.count * job.columns;
    const size_t size = reducer >= MIDGE_SUM_I32_WIDE ? sizeof(int64_t) : sizeof(int32_t);
    uint8_t *totals = job.totals = guarded(outputs * size);
    for (size_t i = 0; i < outputs; i++) {
        if (reducer <= MIDGE_MAX_F32)
            ((float *)totals)[i] = START;
        else
            memcpy(totals + i * size, &(int64_t){START}, size);
    }
    RUN(outputs * job.groups.count * job.terms.count, kernels->reducers[reducer](&job));
    for (size_t i = 0; i < outputs && !current.is_timing; i++) {
        if (reducer <= MIDGE_MAX_F32)
            expect_near(((float *)totals)[i], (double)float_total(reducer, &job, i, START), 0.0, i);
        else
            expect_bytes(totals + i * size, &(int64_t){integer_total(reducer, &job, i, START)},
                         size);
    }
}

static void check_rescale_sums(const midge_reduction_kernels *kernels) {
    begin("rescale_sums");
    const size_t count = draw_size(200);
    const int32_t reach = 1 << draw(4, 29), offset = draw(-reach, reach);
    const midge_multiplier multiplier = draw_multiplier(31);
    const midge_q8 format = draw_format();
    int32_t *sums = guarded(count * sizeof *sums);
    uint8_t *output = guarded(count), *wanted = guarded(count);
    for (size_t i = 0; i < count; i++) {
        sums[i] = draw(-reach, reach);
        wanted[i] = midge_q8_store(midge_rescale(sums[i] + offset, multiplier), format);
    }
    RUN(count, kernels->rescale_sums(sums, count, offset, multiplier, format, output));
    expect_bytes(output, wanted, count);
}

// Searching ---------------------------------------------------------------------------------------

// A number with the order that the element's key must have.
static double rank_of(midge_reducer type, const void *element, int32_t flip) {
    if (type != MIDGE_MAX_F32)
        return (double)flipped_integer(midge_reducer_input_bytes(type), element, flip);
    const double value = (double)flipped_float(element, flip);
    return isnan(value) ? -2e9 : fmax(value, -1e9);
}

static void check_find_greatest(const midge_reduction_kernels *kernels, midge_reducer type) {
    begin("find_greatest");
    midge_reduce_job job = draw_reduce_job(type, 1);
    const size_t outputs = job.items.count * job.columns, size = midge_reducer_input_bytes(type);
    job.totals = guarded(outputs * sizeof(int32_t));
    int32_t *wanted = guarded(outputs * sizeof(int32_t));
    for (size_t i = 0; i < outputs; i++) {
        double best = -(double)INFINITY;
        for (size_t term = 0; term < job.terms.count; term++) {
            const double rank = rank_of(type, term_of(&job, size, i, term), job.flip);
            wanted[i] = rank > best ? (int32_t)term : wanted[i];
            best = fmax(best, rank);
        }
    }
    RUN(outputs * job.terms.count, kernels->find_greatest(type, &job));
    expect_bytes(job.totals, wanted, outputs * sizeof(int32_t));
}

// The keys are right if they give each element the right number of greater ones.
static void check_keys(const midge_reduction_kernels *kernels, midge_reducer type) {
    begin("make_keys and count_greater");
    const size_t count = draw_size(70), size = midge_reducer_input_bytes(type);
    const int32_t flip = draw_flip(type);
    const uint8_t *input = draw_elements(type, count * size);
    int32_t *keys = guarded(count * sizeof *keys);
    uint32_t *counts = guarded(count * sizeof *counts), *wanted = guarded(count * sizeof *wanted);
    for (size_t i = 0; i < count; i++) {
        wanted[i] = 0;
        for (size_t k = 0; k < count; k++)
            wanted[i] +=
                rank_of(type, input + k * size, flip) > rank_of(type, input + i * size, flip);
    }
    kernels->make_keys(type, input, count, flip, keys);
    RUN(count * count, kernels->count_greater(keys, count, counts));
    expect_bytes(counts, wanted, count * sizeof *counts);
}

static void check_select_keys(const midge_reduction_kernels *kernels) {
    begin("select_keys");
    const size_t count = draw_size(300), enough = draw_size(40);
    const int32_t least = one_in(8) ? INT32_MIN : draw(-4, 4);
    int32_t *keys = guarded(count * sizeof *keys);
    uint32_t *positions = guarded(count * sizeof *positions);
    uint32_t *wanted = guarded(count * sizeof *wanted);
    for (size_t i = 0; i < count; i++)
        keys[i] = draw(-4, 4);
    size_t found, expected = 0;
    RUN(count, found = kernels->select_keys(keys, count, least, enough, positions));
    for (uint32_t i = 0; i < count; i++) {
        const bool is_listed = expected < found && positions[expected] == i;
        if (keys[i] > least || (keys[i] == least && (expected < enough || is_listed)))
            wanted[expected++] = i;
    }
    expect_bytes(&found, &expected, sizeof found);
    expect_bytes(positions, wanted, found * sizeof *positions);
}

// Spectra -----------------------------------------------------------------------------------------

static void check_transform_columns(const midge_reduction_kernels *kernels) {
    begin("transform_columns");
    enum { WIDTH = MIDGE_FOURIER_COLUMNS };
    const size_t length = (size_t)1 << draw_size(6), columns = draw_size(WIDTH);
    midge_phasor *roots = guarded(length * sizeof *roots);
    for (size_t k = 0; k < length; k++) {
        const double angle = -2 * MIDGE_PI * (double)k / (double)length;
        roots[k] = (midge_phasor){cos(angle), sin(angle)};
    }
    const float *signals = guarded_floats((length + 2) * WIDTH);
    float *values = guarded_copy(signals, (length + 2) * WIDTH * sizeof *values);
    const midge_fourier_columns job = {values, columns, length, roots,
                                       guarded(length * WIDTH * sizeof(double))};
    RUN(length * columns, kernels->transform_columns(&job));
    for (size_t i = 0; i < (length + 2) * columns && !current.is_timing; i++) {
        const size_t row = i / columns, column = i % columns;
        double sum = 0.0;
        for (size_t time = 0; time < length; time++) {
            const midge_phasor root = roots[row / 2 * time % length];
            sum += (double)signals[time * WIDTH + column] * (row % 2 ? root.im : root.re);
        }
        expect_near(values[row * WIDTH + column], sum, 1e-7 * fabs(sum) + 1e-12, i);
    }
}

void check_reductions(const midge_reduction_kernels *kernels) {
    for (midge_reducer reducer = 0; reducer < MIDGE_REDUCERS; reducer++)
        check_reducer(kernels, reducer);
    check_rescale_sums(kernels);
    for (size_t i = 0; i < MIDGE_COUNT(key_types); i++) {
        check_find_greatest(kernels, key_types[i]);
        check_keys(kernels, key_types[i]);
    }
    check_select_keys(kernels);
    check_transform_columns(kernels);
    check_pools(kernels);
    check_scaled_rows(kernels);
}
