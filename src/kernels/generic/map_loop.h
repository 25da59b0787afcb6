// The loop of every element-wise kernel. It cuts each row of a midge_map_job into *pieces*, which
// are a few vectors long.

#ifndef MIDGE_KERNELS_GENERIC_MAP_LOOP_H
#define MIDGE_KERNELS_GENERIC_MAP_LOOP_H

#include "kernels/generic/elements.h"
#include "kernels/maps.h"

// A vector of copies of an element, which has 1, 2, 4 or 8 bytes.
INLINE i32s splat_element(const uint8_t *element, size_t size) {
    if (size == 1)
        return splat_byte(*element);
    if (size == 2) {
        uint16_t half;
        memcpy(&half, element, sizeof half);
        return i32_splat((int32_t)(half * 0x10001u));
    }
    if (size == 4)
        return i32_splat(load_word(element));
    uint64_t value, copies[LANES / 2];
    memcpy(&value, element, sizeof value);
    for (size_t i = 0; i < LANES / 2; i++)
        copies[i] = value;
    return i32_load(copies);
}

typedef struct {
    const uint8_t *start;
    size_t step; // Bytes from one element to the next, or 0 if all pieces are the same.
} map_row;

// A single element is repeated to fill one piece, in `copies`. So a kernel needs no second loop for
// it. A size of 0 means that the kernel does not read the input.
INLINE map_row row_of(midge_map_input input, size_t row, size_t size, size_t piece,
                      uint8_t *copies) {
    if (!size)
        return (map_row){copies, 0};
    const uint8_t *start = input.start + row * input.row_stride;
    if (!input.is_single)
        return (map_row){start, size};
    const i32s repeated = splat_element(start, size);
    UNROLLED
    for (size_t i = 0; i < piece * size; i += VECTOR_BYTES)
        i32_store(copies + i, repeated);
    return (map_row){copies, 0};
}

INLINE const uint8_t *element_of(map_row row, size_t column) {
    return row.start + column * row.step;
}

// Runs `statement` for each piece of a job, with `a`, `b`, `c` and `output` pointing to its `count`
// elements. The sizes are those of the elements, in bytes.
#define FOR_MAP_PIECES(job, piece, a_size, b_size, c_size, output_size, statement)                 \
    do {                                                                                           \
        const midge_map_job own = *(job); /* The output's bytes could alias the original. */       \
        uint8_t a_copies[VECTOR_BYTES + (piece) * (a_size)],                                       \
            b_copies[VECTOR_BYTES + (piece) * (b_size)],                                           \
            c_copies[VECTOR_BYTES + (piece) * (c_size)];                                           \
        for (size_t row = 0; row < own.rows; row++) {                                              \
            const map_row a_row = row_of(own.inputs[0], row, a_size, piece, a_copies);             \
            const map_row b_row = row_of(own.inputs[1], row, b_size, piece, b_copies);             \
            const map_row c_row = row_of(own.inputs[2], row, c_size, piece, c_copies);             \
            FOR_PIECES(own.columns, piece, {                                                       \
                const uint8_t *a = element_of(a_row, first);                                       \
                const uint8_t *b = element_of(b_row, first);                                       \
                const uint8_t *c = element_of(c_row, first);                                       \
                uint8_t *output = own.output + (row * own.columns + first) * (output_size);        \
                (void)b;                                                                           \
                (void)c;                                                                           \
                statement;                                                                         \
            });                                                                                    \
        }                                                                                          \
    } while (0)

// Kernels over the vector operations -------------------------------------------------------------

// Defines a kernel from an expression of `numbers` and of the vectors x and y, which are of `type`:
// f32s or i32s.
#define VECTOR_MAP(name, arity, type, load, store, expression)                                     \
    INLINE type name##_of(type x, type y, const midge_map_numbers *numbers) {                      \
        (void)y, (void)numbers;                                                                    \
        return expression;                                                                         \
    }                                                                                              \
    static void name(const midge_map_job *job) {                                                   \
        const midge_map_numbers numbers = *job->numbers;                                           \
        FOR_MAP_PIECES(                                                                            \
            job, LANES, 4, (arity) == 2 ? 4 : 0, 0, 4,                                             \
            store(output, name##_of(load(a, count), load((arity) == 2 ? b : a, count), &numbers),  \
                  count));                                                                         \
    }

INLINE i32s load_words(const void *from, size_t count) {
    return load_bytes(from, count * MIDGE_WORD_BYTES);
}

INLINE void store_words(void *to, i32s value, size_t count) {
    store_bytes(to, value, count * MIDGE_WORD_BYTES);
}

// Kernels in plain C ------------------------------------------------------------------------------

// FOR_EACH(i, count) is a loop whose iterations do not depend on each other, for the compiler to
// vectorise. A compiler would forget that if it unrolled the loop first, so each is kept from it.
#if defined(__clang__) && !defined(MIDGE_INSTRUMENTED)
// Some loops cannot be vectorised, such as one that divides int64, and that is no fault.
#pragma clang diagnostic ignored "-Wpass-failed"

#define LEAST_PLAIN_PIECE VECTOR_BYTES // A loop of unknown length takes a while to start.

INLINE size_t hide_constant(size_t count) {
    __asm__("" : "+r"(count));
    return count;
}

#define VECTORIZED _Pragma("clang loop vectorize(assume_safety) interleave_count(1)")
#define FOR_EACH(i, count)                                                                         \
    VECTORIZED for (size_t i = 0, end = hide_constant(count); (i) < end; (i)++)
#elif defined(__GNUC__) && __GNUC__ >= 8 && !defined(MIDGE_INSTRUMENTED)
#define FOR_EACH(i, count)                                                                         \
    _Pragma("GCC ivdep") _Pragma("GCC unroll 1") for (size_t i = 0; (i) < (count); (i)++)
#else
#define FOR_EACH(i, count) for (size_t i = 0; (i) < (count); (i)++)
#endif

#ifndef LEAST_PLAIN_PIECE
#define LEAST_PLAIN_PIECE LANES
#endif

// Defines a kernel from an expression of `numbers`, of `table`, which is b's start, and of the
// elements x, y and z. The compiler vectorises it, so one line serves any types.
#define PLAIN_MAP(name, arity, x_type, yz_type, result_type, expression)                           \
    INLINE void name##_piece(const uint8_t *a, const uint8_t *b, const uint8_t *c,                 \
                             uint8_t *output, size_t count, const midge_map_numbers *numbers,      \
                             const uint8_t *table) {                                               \
        (void)numbers, (void)table;                                                                \
        FOR_EACH (i, count) {                                                                      \
            x_type x;                                                                              \
            yz_type y, z;                                                                          \
            memcpy(&x, a + i * sizeof x, sizeof x);                                                \
            if ((arity) > 1)                                                                       \
                memcpy(&y, b + i * sizeof y, sizeof y);                                            \
            if ((arity) > 2)                                                                       \
                memcpy(&z, c + i * sizeof z, sizeof z);                                            \
            const result_type result = (result_type)(expression);                                  \
            memcpy(output + i * sizeof result, &result, sizeof result);                            \
        }                                                                                          \
    }                                                                                              \
    static void name(const midge_map_job *job) {                                                   \
        enum { X = sizeof(x_type), YZ = sizeof(yz_type), RESULT = sizeof(result_type) };           \
        enum { PIECE = MIDGE_MAX(LEAST_PLAIN_PIECE, VECTOR_BYTES / MIDGE_MIN(X, RESULT)) };        \
        const midge_map_numbers numbers = *job->numbers;                                           \
        const uint8_t *table = job->inputs[1].start;                                               \
        FOR_MAP_PIECES(job, PIECE, X, (arity) > 1 ? YZ : 0, (arity) > 2 ? YZ : 0, RESULT,          \
                       name##_piece(a, b, c, output, count, &numbers, table));                     \
    }

#define PLAIN_UNARY_MAP(name, type, result_type, expression)                                       \
    PLAIN_MAP(name, 1, type, type, result_type, expression)
#define PLAIN_BINARY_MAP(name, type, result_type, expression)                                      \
    PLAIN_MAP(name, 2, type, type, result_type, expression)

#endif
