// The gemm for many rows must give the bytes of the ordinary gemm, which products.c checks.

#include "kernels/many_rows.h"

#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

enum { WORD = MIDGE_WORD_BYTES, SPAN = 2 * MIDGE_SPAN_WORDS, MAX_ATTEMPTS = 100 };

typedef enum {
    TYPICAL,      // Small differences between the rows, and a few large ones.
    AT_THE_BOUND, // Equal rows, except that some sums of products are just in or out of an int16.
    NOISE,        // Any bytes, or only 0 and 255.
} input_kind;

typedef struct {
    const midge_q8_kernels *q8;
    midge_gemm job;
    size_t depth;       // Elements in a row.
    uint8_t zero_point; // The weights'.
    int32_t reach;      // No weight is further than this from the zero point.
    size_t strongest;   // A column whose weights all have that distance, if a byte allows it.
    uint8_t *weights;   // Column after column.
    int32_t *inputs;    // Row after row.
} problem;

static bool has_byte_panels(const problem *self) {
    return self->q8->products.depth == 2;
}

static uint8_t clamp_byte(int32_t value) {
    return (uint8_t)midge_clamp(value, 0, UINT8_MAX);
}

static void draw_weights(problem *self) {
    self->zero_point = one_in(2) ? (uint8_t)draw(0, UINT8_MAX) : 128;
    self->reach = one_in(3) ? UINT8_MAX : draw(8, 127);
    self->strongest = (size_t)draw(0, (int32_t)self->job.columns - 1);
    self->weights = guarded(self->job.columns * self->depth);
    const bool has_one_sign = one_in(2);
    int32_t extreme = one_in(2) ? self->reach : -self->reach;
    for (size_t i = 0; i < self->job.columns * self->depth; i++) {
        const int32_t random = self->weights[i] - 128;
        if (!has_one_sign && random < 0)
            extreme = -extreme;
        self->weights[i] =
            clamp_byte(self->zero_point +
                       (i / self->depth == self->strongest ? extreme : random * self->reach / 256));
    }
}

// Changes an aligned stretch of a row in the direction of the strongest column, which is the worst
// case of the Cauchy-Schwarz inequality. Each short sum of it then comes to about 2^15.
static void push_to_bound(const problem *self, int32_t *row) {
    const int32_t length = 4 << draw(0, 5), sign = one_in(2) ? 1 : -1;
    const size_t first = (size_t)(draw(0, (int32_t)self->depth - 1) / length) * (size_t)length;
    const size_t end = MIDGE_MIN(first + (size_t)length, self->depth);
    const uint8_t *weights = self->weights + self->strongest * self->depth;
    for (size_t pair = 0; pair < 2; pair++) {
        int32_t squares = 1, rest = INT16_MAX + draw(-200, 400);
        for (size_t i = first; i < end; i++)
            squares += i / 2 % 2 == pair
                           ? (weights[i] - self->zero_point) * (weights[i] - self->zero_point)
                           : 0;
        for (size_t i = first; i < end; i++) {
            const int32_t weight = i / 2 % 2 == pair ? weights[i] - self->zero_point : 0;
            const int32_t change =
                (rest * weight + (weight < 0 ? -squares : squares) / 2) / squares;
            row[i] += sign * change;
            rest -= change * weight;
            squares -= weight * weight;
        }
    }
}

static void draw_inputs(problem *self, input_kind kind, midge_row_format *formats) {
    const bool is_hybrid = self->job.epilogue.rescaling == MIDGE_RESCALE_HYBRID;
    const int32_t spread = kind == TYPICAL ? draw(0, 60) : 0, level = draw(0, 2) * 255 / 2;
    const bool is_extreme = one_in(2);
    self->inputs = guarded(self->job.rows * self->depth * sizeof *self->inputs);
    for (size_t row = 0; row < self->job.rows; row++) {
        int32_t *inputs = self->inputs + row * self->depth;
        const int32_t offset = is_hybrid ? draw(-20, 20) : 0;
        formats[row] = (midge_row_format){.scale = draw_float(), .zero_point = level + offset};
        for (size_t i = 0; i < self->depth; i++) {
            if (kind == NOISE)
                inputs[i] = is_extreme ? draw(0, 1) * UINT8_MAX : draw(0, UINT8_MAX);
            else if (kind == TYPICAL && one_in(200))
                inputs[i] = draw(0, UINT8_MAX);
            else
                inputs[i] = level + offset + draw(-spread, spread);
        }
        if (kind == AT_THE_BOUND && one_in(6))
            push_to_bound(self, inputs);
    }
}

static void stage_inputs(problem *self) {
    midge_gemm *job = &self->job;
    const size_t size = WORD / self->q8->products.depth,
                 run = (size_t)job->run_words * self->q8->products.depth;
    const size_t run_stride = (job->run_words + draw_gap()) * WORD,
                 row_bytes = span(job->runs, run_stride, run * size),
                 row_stride = row_bytes + draw_gap() * WORD;
    uint8_t *input = guarded(span(job->rows, row_stride, row_bytes));
    uint32_t *offsets = guarded((job->rows + job->runs) * sizeof *offsets);
    for (size_t i = 0; i < job->rows + job->runs; i++)
        offsets[i] = (uint32_t)(i < job->rows ? i * row_stride : (i - job->rows) * run_stride);
    job->input = input;
    job->row_offsets = offsets;
    job->run_offsets = offsets + job->rows;
    for (size_t i = 0; i < job->rows * self->depth; i++) {
        uint8_t *element = input + job->row_offsets[i / self->depth] +
                           job->run_offsets[i % self->depth / run] + i % run * size;
        memset(element, 0, size);
        *element = clamp_byte(self->inputs[i]);
    }
}

static void draw_rescaler(const problem *self, uint8_t *rescaler) {
    const size_t lanes = self->q8->products.lanes;
    midge_multiplier multipliers[MIDGE_MAX_LANES];
    for (size_t lane = 0; lane < lanes; lane++) {
        multipliers[lane] = (midge_multiplier){draw(1 << 30, INT32_MAX), draw(-12, -7)};
        ((float *)(void *)rescaler)[MIDGE_HYBRID_SCALES * lanes + lane] = draw_float();
        ((float *)(void *)rescaler)[MIDGE_HYBRID_BIASES * lanes + lane] = draw_float();
    }
    if (self->job.epilogue.rescaling != MIDGE_RESCALE_HYBRID)
        self->q8->pack_rescaler(multipliers, rescaler);
}

static void pack_panels(problem *self) {
    const midge_product_kernels *products = &self->q8->products;
    const size_t lanes = products->lanes, full = lanes * products->panel_vectors;
    const size_t header = products->header_words, column_bytes = header * WORD + self->depth;
    const size_t columns = midge_round_up(self->job.columns, lanes);
    uint8_t *panels = guarded(columns * column_bytes);
    for (size_t column = 0; column < columns; column++) {
        const size_t place = column % full, width = MIDGE_MIN(columns - (column - place), full);
        uint8_t *panel = panels + (column - place) * column_bytes;
        const bool is_used = column < self->job.columns;
        const uint8_t *weights = self->weights + (is_used ? column * self->depth : 0);
        int32_t sum = 0;
        for (size_t i = 0; i < self->depth; i++) {
            const uint8_t weight = is_used ? weights[i] : self->zero_point;
            panel[((header + i / WORD) * width + place) * WORD + i % WORD] = weight;
            sum += weight - self->zero_point;
        }
        uint8_t *rescaler = panel + (width + place / lanes * lanes * (header - 1)) * WORD;
        if (place % lanes == 0)
            draw_rescaler(self, rescaler);
        if (self->job.epilogue.rescaling == MIDGE_RESCALE_HYBRID)
            memcpy(rescaler + (MIDGE_HYBRID_WEIGHT_SUMS * lanes + place % lanes) * WORD, &sum,
                   WORD);
        memcpy(panel + place * WORD, &(int32_t){draw(-1000, 1000) - 128 * sum}, WORD);
    }
    self->job.weights = panels;
}

static const int32_t *find_limits(const problem *self) {
    const midge_many_rows_kernels *kernels = self->q8->products.many_rows;
    if (!kernels->find_limits)
        return NULL;
    const size_t spans = midge_divide_up(self->depth, SPAN);
    int32_t *limits = guarded(spans * MIDGE_SPAN_LIMITS * sizeof *limits);
    const midge_byte_panels panels = {self->job.weights, self->depth / 2, self->job.columns,
                                      self->zero_point};
    for (size_t i = 0; i < spans; i++)
        kernels->find_limits(&panels, i, limits);
    return limits;
}

static void run_ordinary_gemm(const problem *self, uint8_t *output) {
    const midge_product_kernels *products = &self->q8->products;
    midge_gemm job = self->job;
    job.output = output;
    if (has_byte_panels(self))
        self->q8->gemm_bytes(&job, self->zero_point,
                             guarded((size_t)products->lanes * products->panel_vectors *
                                     (products->header_words + self->depth / 2) * WORD));
    else
        products->gemm(&job);
}

// Returns whether the kernel took the job.
static bool check_job(const midge_q8_kernels *q8, input_kind kind) {
    const midge_many_rows_kernels *kernels = q8->products.many_rows;
    problem self = {q8, {.rows = (uint32_t)draw(13, 80), .runs = draw_size(3)}};
    midge_gemm *job = &self.job;
    job->columns = (uint32_t)draw(17, 200);
    job->run_words = has_byte_panels(&self) ? (uint32_t)draw(1, 40) * (job->runs == 2 ? 2 : 4)
                                            : (uint32_t)draw(1, 64);
    const size_t words = (size_t)job->runs * job->run_words;
    const size_t scratch_bytes =
        kernels->scratch_bytes((midge_gemm_size){job->rows, words, job->columns});
    if (!scratch_bytes)
        return false;

    const int32_t rescaling = one_in(2) ? MIDGE_RESCALE_NONE : draw(0, MIDGE_RESCALE_HYBRID);
    job->epilogue = (midge_epilogue){draw_range(), draw_format(), rescaling};
    self.depth = words * q8->products.depth;
    midge_row_format *formats = guarded(job->rows * sizeof *formats);
    job->row_formats = formats;
    if (!has_byte_panels(&self) && one_in(2))
        job->row_terms = guarded(job->rows * sizeof *job->row_terms);
    draw_weights(&self);
    draw_inputs(&self, kind, formats);
    stage_inputs(&self);
    pack_panels(&self);

    const size_t size = rescaling < MIDGE_RESCALE_HYBRID ? 1 : WORD;
    job->output_stride = (job->columns + draw_gap()) * size;
    const size_t bytes = span(job->rows, job->output_stride, job->columns * size);
    job->output = guarded(bytes);
    uint8_t *wanted = guarded_copy(job->output, bytes);
    const bool is_taken =
        kernels->gemm(job, self.zero_point, find_limits(&self), guarded(scratch_bytes));
    if (is_taken)
        run_ordinary_gemm(&self, wanted);
    expect_bytes(job->output, wanted, bytes);
    return is_taken;
}

void check_many_rows(const midge_q8_kernels *kernels) {
    static const char *const kinds[] = {"typical inputs", "inputs at the bound", "noise"};
    if (!kernels->products.many_rows || current.is_timing)
        return;
    for (input_kind kind = TYPICAL; kind <= NOISE; kind++) {
        for (int attempt = 1;; attempt++) {
            char name[64];
            snprintf(name, sizeof name, "many rows of %s, attempt %d", kinds[kind], attempt);
            begin(name);
            if (check_job(kernels, kind) || kind == NOISE)
                break;
            if (attempt == MAX_ATTEMPTS) {
                fprintf(stderr, "%s: the gemm for many rows declines every job\n", current.table);
                exit(1);
            }
        }
    }
}
