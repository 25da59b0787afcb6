// The gemm for many rows, with AMX. A *tile register* holds 16 rows of 16 words, and one
// instruction adds the matrix product of two of them to a third. Sixteen consecutive words of a
// vector of columns in a VNNI panel are already such a tile, so only the input is copied.
//
// Tile registers 0 to 3 hold the sums of 16 rows and one panel, 4 holds inputs, and 5 to 7 weights.

#define INSTRUCTION_SET "amx"
#define DOT_DEPTH 4

#include "kernels/avx512/vector.h"

#include "kernels/generic/many_rows.h"

enum {
    AMX_ROWS = 16,
    AMX_WORDS = 16, // A *block* is this many words of each row.
};

// Choosing ----------------------------------------------------------------------------------------

// Cycles on a Sapphire Rapids, from Intel's optimisation manual. This kernel has not been timed, so
// the count is pessimistic. It assumes that no two tile instructions overlap, and that every load
// of a block misses the L1 cache. The VNNI kernel is assumed to run at its peak.
enum {
    CONFIGURING_CYCLES = 204 + 13, // LDTILECFG and TILERELEASE.
    LOAD_CYCLES = 33,              // TILELOADDT1, which reads from the L2 cache.
    PRODUCT_CYCLES = 16,           // TDPBUSD.
    LATENCY_CYCLES = 45 + 52,      // The first load and the last product of a series.
    SUMS_CYCLES = 8 + 16,          // Loading one tile of biases, and storing one of sums.
    COPY_CYCLES = 3,               // An estimate, for one row of a block.
};

static bool is_faster_than_vnni(midge_gemm_size size) {
    if (size.words < AMX_WORDS || size.rows > MAX_INPUT_WORDS / size.words)
        return false;
    const uint64_t bands = midge_divide_up(size.rows, AMX_ROWS),
                   blocks = midge_divide_up(size.words, AMX_WORDS),
                   panels = midge_divide_up(size.columns, PANEL_COLUMNS),
                   vectors = midge_divide_up(size.columns, LANES);
    const uint64_t block = (panels + vectors) * LOAD_CYCLES + vectors * PRODUCT_CYCLES +
                           (uint64_t)AMX_ROWS * COPY_CYCLES;
    const uint64_t amx = CONFIGURING_CYCLES +
                         bands * (blocks * block + panels * LATENCY_CYCLES + vectors * SUMS_CYCLES);
    const uint64_t vnni = vectors * size.rows * size.words / 2;
    return 4 * amx <= 3 * vnni;
}

// Inputs ------------------------------------------------------------------------------------------

// An odd number of cache lines, so that a tile's rows fall into different sets of the cache.
INLINE size_t copied_row_bytes(size_t words) {
    return (midge_divide_up(words, AMX_WORDS) | 1) * VECTOR_BYTES;
}

static size_t amx_scratch_bytes(midge_gemm_size size) {
    return is_faster_than_vnni(size)
               ? midge_round_up(size.rows, AMX_ROWS) * copied_row_bytes(size.words) + VECTOR_BYTES
               : 0;
}

// Joins each row's runs, and pads the rows with zeros to a whole number of tiles. A last block that
// is not full has its zeros first. Its weights can then be the panel's last 16 words, and nothing
// is read past the panel.
static void copy_rows(const midge_gemm *shared_job, uint8_t *rows) {
    const midge_gemm job = *shared_job;
    const size_t run_bytes = (size_t)job.run_words * MIDGE_WORD_BYTES, bytes = job.runs * run_bytes;
    const size_t stride = copied_row_bytes(bytes / MIDGE_WORD_BYTES), rest = bytes % VECTOR_BYTES;
    for (size_t row = 0; row < job.rows; row++, rows += stride) {
        for (size_t run = 0; run < job.runs; run++) {
            const uint8_t *from = job.input + job.row_offsets[row] + job.run_offsets[run];
            uint8_t *to = rows + run * run_bytes;
            FOR_PIECES(run_bytes, VECTOR_BYTES,
                       store_bytes(to + first, load_bytes(from + first, count), count));
        }
        if (rest)
            i32_store(rows + bytes - rest,
                      (i32s)_mm512_maskz_loadu_epi8(~first_bytes(VECTOR_BYTES - rest),
                                                    rows + bytes - VECTOR_BYTES));
    }
    memset(rows, 0, (midge_round_up(job.rows, AMX_ROWS) - job.rows) * stride);
}

// Products ----------------------------------------------------------------------------------------

// Every tile register has its largest size. This must be a constant, because GCC's
// _tile_loadconfig tells the compiler that it reads only the first 8 bytes.
static const struct {
    _Alignas(CACHE_LINE_BYTES) uint8_t palette;
    uint8_t start_row;
    uint8_t reserved[14];
    uint16_t row_bytes[16];
    uint8_t rows[16];
} tile_configuration = {.palette = 1,
                        .row_bytes = {64, 64, 64, 64, 64, 64, 64, 64},
                        .rows = {16, 16, 16, 16, 16, 16, 16, 16}};

// The intrinsics need their registers' numbers as literals. Each line is for one vector of columns,
// and gives the registers of its sums and of its weights.
#define FOR_VECTORS(vectors, statement)                                                            \
    do {                                                                                           \
        statement(0, 5);                                                                           \
        if ((vectors) > 1)                                                                         \
            statement(1, 6);                                                                       \
        if ((vectors) > 2)                                                                         \
            statement(2, 7);                                                                       \
        if ((vectors) > 3)                                                                         \
            statement(3, 5);                                                                       \
    } while (0)

// A stride of 0 repeats the biases in every row.
#define LOAD_BIASES(tile, unused) _tile_loadd(tile, panel + (size_t)(tile)*VECTOR_BYTES, 0)
#define STORE_SUMS(tile, unused) _tile_stored(tile, sums + (size_t)(tile)*VECTOR_BYTES, stride)
#define MULTIPLY(tile, for_weights)                                                                \
    do {                                                                                           \
        _tile_loadd(for_weights, weights + (size_t)(tile)*VECTOR_BYTES, stride);                   \
        _tile_dpbusd(tile, 4, for_weights);                                                        \
    } while (0)

// Multiplies 16 copied rows by a panel. For each block, it prefetches `lines` cache lines from
// `upcoming` on.
static void multiply_band(const uint8_t *rows, size_t words, const uint8_t *panel, size_t vectors,
                          uintptr_t upcoming, size_t lines, uint8_t *sums) {
    const size_t stride = vectors * VECTOR_BYTES, row_stride = copied_row_bytes(words);
    FOR_VECTORS(vectors, LOAD_BIASES);
    for (size_t word = 0; word < words; word += AMX_WORDS) {
        const uint8_t *weights =
            panel + (HEADER_VECTORS + MIDGE_MIN(word, words - AMX_WORDS)) * stride;
        _tile_loadd(4, rows + word * MIDGE_WORD_BYTES, row_stride);
        FOR_VECTORS(vectors, MULTIPLY);
        for (size_t i = 0; i < lines; i++, upcoming += CACHE_LINE_BYTES)
            prefetch(upcoming);
    }
    FOR_VECTORS(vectors, STORE_SUMS);
}

static void add_row_terms(const int32_t *terms, size_t rows, size_t vectors, uint8_t *sums) {
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < vectors; i++, sums += VECTOR_BYTES)
            i32_store(sums, i32_add(i32_load(sums), i32_splat(terms[row])));
    }
}

static void multiply_panel(const midge_gemm *job, const uint8_t *rows, size_t first) {
    const size_t words = (size_t)job->runs * job->run_words;
    const size_t column_bytes = (HEADER_VECTORS + words) * MIDGE_WORD_BYTES;
    const size_t vectors = midge_divide_up(MIDGE_MIN(job->columns - first, PANEL_COLUMNS), LANES);
    const uint8_t *panel = job->weights + first * column_bytes;
    // The bands share the prefetching of the next panel, unless there are only a few of them.
    const size_t lines =
        first + PANEL_COLUMNS < job->columns
            ? midge_divide_up((size_t)AMX_WORDS * PANEL_VECTORS, MIDGE_MAX(job->rows / AMX_ROWS, 4))
            : 0;
    uintptr_t upcoming = (uintptr_t)panel + PANEL_COLUMNS * column_bytes;

    _Alignas(VECTOR_BYTES) uint8_t sums[AMX_ROWS * PANEL_VECTORS * VECTOR_BYTES];
    for (size_t row = 0; row < job->rows; row += AMX_ROWS) {
        multiply_band(rows + row * copied_row_bytes(words), words, panel, vectors, upcoming, lines,
                      sums);
        upcoming += midge_divide_up(words, AMX_WORDS) * lines * CACHE_LINE_BYTES;
        const size_t height = MIDGE_MIN(job->rows - row, AMX_ROWS);
        if (job->row_terms)
            add_row_terms(job->row_terms + row, height, vectors, sums);
        finish_rows(job, panel, first, row, height, sums);
    }
}

// Each job configures its own thread's tile registers, and releases them. So no state outlives the
// call, and other libraries can use AMX on the same threads.
static bool gemm_amx(const midge_gemm *job, uint8_t zero_point, const int32_t *limits,
                     uint8_t *scratch) {
    (void)zero_point, (void)limits;
    if (!is_faster_than_vnni(
            (midge_gemm_size){job->rows, (size_t)job->runs * job->run_words, job->columns}))
        return false;
    uint8_t *rows = align_scratch(scratch);
    copy_rows(job, rows);
    __asm__ volatile("" ::: "memory"); // GCC's _tile_loadd does not say that it reads memory.
    _tile_loadconfig(&tile_configuration);
    for (size_t first = 0; first < job->columns; first += PANEL_COLUMNS)
        multiply_panel(job, rows, first);
    _tile_release();
    return true;
}

const midge_many_rows_kernels midge_many_rows_amx = {amx_scratch_bytes, gemm_amx};
