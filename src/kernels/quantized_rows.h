// The kernels for quantised rows that go into a matrix product or come out of one: sums of rows,
// the rescaling of int16 layers, and softmax.

#ifndef MIDGE_KERNELS_QUANTIZED_ROWS_H
#define MIDGE_KERNELS_QUANTIZED_ROWS_H

#include "kernels/products.h"
#include "numeric/table_q16.h"

// Sums of rows ------------------------------------------------------------------------------------

// Consecutive rows of bytes to sum. Each byte is first XORed with `flip`. Sums wrap around.
typedef struct midge_byte_rows {
    const uint8_t *input;
    size_t rows;
    size_t length;
    uint8_t flip;
    // If not NULL, the bytes at even positions are multiplied by factors[0], and those at odd
    // positions by factors[1]. Each array is readable for 2 * MIDGE_MAX_LANES elements past its
    // end.
    const int16_t *factors[2];
    uint32_t *sums;
} midge_byte_rows;

// Rescaling to int16 ------------------------------------------------------------------------------

typedef struct midge_q16_channel {
    int64_t bias;
    midge_multiplier multiplier;
} midge_q16_channel;

// How the sums of MIDGE_MAX_LANES columns become int16. In vectors, a result is
//
//     (sum * factor + offset) >> (32 + shift)
//
// where the offset holds the rounding. For wide sums it also holds the bias.
typedef struct midge_q16_rescaler {
    int32_t factors[MIDGE_MAX_LANES];
    int32_t shifts[MIDGE_MAX_LANES];
    int32_t low_offsets[MIDGE_MAX_LANES]; // The two halves of each 64-bit offset.
    int32_t high_offsets[MIDGE_MAX_LANES];
    int32_t biases[MIDGE_MAX_LANES]; // Unless the sums are wide.
    midge_q16_channel channels[MIDGE_MAX_LANES];
    bool needs_scalars; // The formula would overflow for a column, so `channels` is used instead.
} midge_q16_rescaler;

// Sets one column of an array of rescalers, which must start out as zeros. `is_wide` is as in
// midge_q16_sums. The column's sums, without their bias, are at most `most_sum` in magnitude.
void midge_set_q16_column(midge_q16_rescaler *rescalers, size_t column, midge_q16_channel channel,
                          bool is_wide, double most_sum);

// A matrix of sums to rescale. A sum may need more than 32 bits, so it is given as several 32-bit
// *parts*. Strides count elements.
typedef struct midge_q16_sums {
    const int32_t *sums;
    size_t row_stride;
    size_t parts;
    size_t part_stride;
    // If not 0, each part has another this many elements after it, which counts 256 times.
    size_t high_offset;
    size_t rows;
    size_t columns;
    const midge_q16_rescaler *rescalers;
    size_t first_column; // The position in `rescalers` of the first column of `sums`.
    bool is_wide;        // Results are those of midge_rescale_wide, and not of midge_rescale_sum.
    midge_q16 format;    // Its zero point is 0.
    int16_t *output;
    size_t output_stride;
} midge_q16_sums;

// Softmax -----------------------------------------------------------------------------------------

enum { MIDGE_DISTANCES = UINT8_MAX + 1, MIDGE_LOW_TERM_BITS = 10 };

// What an 8-bit input adds to its row's sum, by its distance below the row's maximum. No term is
// over 2^19. Each instruction set reads the form that suits it.
typedef struct midge_softmax_terms {
    int16_t low_bits[MIDGE_DISTANCES];
    int16_t high_bits[MIDGE_DISTANCES];
    // From the greatest distance to 0. The rest is unused, but a pointer may point into it.
    uint64_t reversed[MIDGE_DISTANCES - INT8_MIN];
} midge_softmax_terms;

static inline void midge_set_softmax_term(midge_softmax_terms *terms, size_t distance,
                                          uint32_t term) {
    terms->low_bits[distance] = (int16_t)(term % (1 << MIDGE_LOW_TERM_BITS));
    terms->high_bits[distance] = (int16_t)(term >> MIDGE_LOW_TERM_BITS);
    terms->reversed[UINT8_MAX - distance] = term;
}

// The last pass of an 8-bit softmax over one row. An input that is `distance` below `greatest`
// gives weights[distance] times the multiplier.
typedef struct midge_softmax_shares {
    const uint8_t *input;
    size_t length;
    uint8_t flip;
    uint8_t greatest;            // The greatest input, after the flip.
    midge_q8 format;             // Of the output.
    const int32_t *weights;      // It has 256 entries, and none is negative.
    size_t distances;            // Every distance from this one on has a share of 0.
    midge_multiplier multiplier; // It is below a half.
    uint8_t *output;             // It may be the input.
} midge_softmax_shares;

enum { MIDGE_MAX_SHORT_SOFTMAX = 31, MIDGE_SOFTMAX_COLUMNS = 256 };

// A whole 8-bit softmax of short rows, in place. They are transposed, so that each has a lane.
typedef struct midge_softmax_columns {
    uint8_t (*elements)[MIDGE_SOFTMAX_COLUMNS]; // One array for each position in the rows.
    size_t length;                              // At most MIDGE_MAX_SHORT_SOFTMAX.
    size_t columns;                             // The kernel may compute more than these.
    uint8_t flip;
    const int32_t *weights; // As above. The first is INT32_MAX.
    midge_q8 format;
} midge_softmax_columns;

typedef struct midge_quantized_row_kernels {
    void (*sum_bytes)(const midge_byte_rows *job);

    // Whether the magnitudes of the int16 elements of each row of a gemm's input add up to at most
    // `limit`. It always says no to rows of 32,768 words or more.
    bool (*are_rows_within)(const midge_gemm *job, int32_t limit);

    void (*rescale_q16)(const midge_q16_sums *job);

    // The greatest byte, after XORing each with `flip`.
    uint8_t (*greatest_byte)(const uint8_t *input, size_t length, uint8_t flip);
    // Reads only the first four members of the row.
    uint64_t (*sum_terms)(const midge_softmax_shares *row, const midge_softmax_terms *terms);
    void (*share_q8)(const midge_softmax_shares *job);
    void (*softmax_columns_q8)(const midge_softmax_columns *job);

    // The two passes of an int16 softmax. The first subtracts the row's maximum from each input,
    // rescales the difference, adds INT16_MAX and looks that up in `table`, which has no negative
    // point. It returns the sum of the results. The output may be the input.
    uint64_t (*exponentiate_q16)(const int16_t *input, size_t length, midge_multiplier multiplier,
                                 const midge_table_q16 *table, int16_t *output);
    // The second multiplies by `factor`, and shifts right by 1 to 31 bits, rounding. Neither the
    // elements nor the factor is negative.
    void (*share_q16)(int16_t *row, size_t length, int16_t factor, int32_t shift);
} midge_quantized_row_kernels;

#endif
