// Runs each element-wise kernel on rows that are laid out in every way.

#include "maps.h"

#include "numeric/real.h"

float *any_floats(size_t count) {
    float *values = guarded(count * sizeof(float));
    for (size_t i = 0; i < count; i++)
        values[i] = draw_any_float();
    return values;
}

static midge_map_input lay_out(uint8_t *elements, size_t size, size_t rows, size_t columns,
                               bool may_broadcast) {
    const bool is_single = may_broadcast && one_in(4), is_repeated = may_broadcast && one_in(4);
    const size_t row_bytes = (is_single ? 1 : columns) * size;
    const size_t stride = is_repeated ? 0 : row_bytes + draw_gap() * size;
    uint8_t *start = guarded(span(rows, stride, row_bytes));
    for (size_t row = 0; row < rows; row++)
        memcpy(start + row * stride, elements + row * columns * size, row_bytes);
    for (size_t i = 0; i < rows * columns; i++)
        memcpy(elements + i * size,
               start + i / columns * stride + (is_single ? 0 : i % columns * size), size);
    return (midge_map_input){start, stride, is_single};
}

const void *run_map(midge_map_kernel *kernel, map_arrays *arrays) {
    const size_t count = arrays->count;
    size_t rows = one_in(2) ? (size_t)draw(1, 60) : 1;
    while (count % rows)
        rows--;
    midge_map_job job = {
        .output = guarded(count * arrays->output_size), rows, count / rows, &arrays->numbers};
    const int32_t overwritten = one_in(2) ? draw(0, 1) : -1;
    for (int32_t i = 0; i < MIDGE_MAP_INPUTS; i++) {
        const size_t size = arrays->sizes[i];
        if (!size) {
            job.inputs[i].start = arrays->inputs[i];
        } else if (i == overwritten && size == arrays->output_size && !arrays->is_not_in_place) {
            memcpy(job.output, arrays->inputs[i], count * size);
            job.inputs[i] = (midge_map_input){job.output, job.columns * size};
        } else {
            job.inputs[i] =
                lay_out(arrays->inputs[i], size, rows, job.columns, count <= MOST_ELEMENTS);
        }
    }
    RUN(count, kernel(&job));
    return job.output;
}

static void check_spread(midge_map_kernel *kernel) {
    const size_t count = draw_size(MOST_ELEMENTS), size = (size_t)1 << draw(0, 3);
    map_arrays arrays = {count, {guarded(count * size)},          {size},
                         size,  {.element_bytes = (uint8_t)size}, true};
    const void *output = run_map(kernel, &arrays);
    expect_bytes(output, arrays.inputs[0], count * size);
}

static void check_float_cast(midge_map_function function, midge_map_kernel *kernel) {
    static const midge_type others[] = {MIDGE_FLOAT16, MIDGE_BFLOAT16, MIDGE_FLOAT64};
    const midge_type other = others[(size_t)(function - MIDGE_MAP_FROM_FLOAT16) % 3];
    const midge_type from = function < MIDGE_MAP_TO_FLOAT16 ? other : MIDGE_FLOAT32;
    const midge_type to = function < MIDGE_MAP_TO_FLOAT16 ? MIDGE_FLOAT32 : other;
    const size_t count = draw_size(MOST_ELEMENTS);
    void *input = guarded(count * midge_type_size(from));
    for (size_t i = 0; i < count; i++)
        midge_store_real(from, input, i,
                         (double)draw_any_float() * (from == MIDGE_FLOAT64 ? 0.999 : 1.0));
    map_arrays arrays = {count, {input}, {midge_type_size(from)}, midge_type_size(to)};
    const void *output = run_map(kernel, &arrays);
    for (size_t i = 0; i < count; i++) {
        double wanted;
        midge_store_real(to, &wanted, 0, midge_load_real(from, input, i));
        expect_near((float)midge_load_real(to, output, i), midge_load_real(to, &wanted, 0), 0.0, i);
    }
}

void check_maps(const midge_map_kernels *kernels) {
    static const char *const names[] = {
#define MIDGE_MAP(NAME, name) [MIDGE_MAP_##NAME] = #name,
#include "kernels/maps.def"
#undef MIDGE_MAP
    };
    for (midge_map_function function = MIDGE_MAP_NONE + 1; function < MIDGE_MAP_FUNCTIONS;
         function++) {
        midge_map_kernel *kernel = kernels->functions[function];
        begin(names[function]);
        if (function < MIDGE_MAP_ADD_Q8)
            check_float_map(function, kernel);
        else if (function < MIDGE_MAP_ADD_I32 || function >= MIDGE_MAP_QUANTIZE)
            check_quantized_map(function, kernel);
        else if (function >= MIDGE_MAP_FROM_FLOAT16)
            check_float_cast(function, kernel);
        else if (function == MIDGE_MAP_SPREAD)
            check_spread(kernel);
        else
            check_plain_map(function, kernel);
    }
}
