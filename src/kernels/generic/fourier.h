// The Fourier transform of several real signals at once, one in each lane. Its operations are those
// of steps/signal/fourier.c, which explains them, so infinities spread alike. The loops over lanes
// have a constant length, and the compiler turns them into vectors of doubles.

#ifndef MIDGE_KERNELS_GENERIC_FOURIER_H
#define MIDGE_KERNELS_GENERIC_FOURIER_H

#include "kernels/fourier.h"
#include "kernels/generic/tails.h"

enum { SIGNALS = LANES / 2 };

typedef struct {
    double re[SIGNALS];
    double im[SIGNALS];
} phasors;

// `root` is NULL for 1.
INLINE midge_phasor turned(const phasors *of, size_t lane, const midge_phasor *root) {
    const double re = of->re[lane], im = of->im[lane];
    return root ? (midge_phasor){re * root->re - im * root->im, re * root->im + im * root->re}
                : (midge_phasor){re, im};
}

INLINE void set_lane(phasors *of, size_t lane, double re, double im) {
    of->re[lane] = re;
    of->im[lane] = im;
}

INLINE void butterfly_of_four(const phasors *restrict from, size_t run, const midge_phasor *roots,
                              phasors *restrict first, phasors *restrict second,
                              phasors *restrict third, phasors *restrict fourth) {
    NOT_UNROLLED
    for (size_t lane = 0; lane < SIGNALS; lane++) {
        const midge_phasor a = {from->re[lane], from->im[lane]};
        const midge_phasor b = turned(from + run, lane, roots ? &roots[0] : NULL);
        const midge_phasor c = turned(from + 2 * run, lane, roots ? &roots[1] : NULL);
        const midge_phasor d = turned(from + 3 * run, lane, roots ? &roots[2] : NULL);
        set_lane(first, lane, (a.re + c.re) + (b.re + d.re), (a.im + c.im) + (b.im + d.im));
        set_lane(second, lane, (a.re - c.re) + (b.im - d.im), (a.im - c.im) + (d.re - b.re));
        set_lane(third, lane, (a.re + c.re) - (b.re + d.re), (a.im + c.im) - (b.im + d.im));
        set_lane(fourth, lane, (a.re - c.re) - (b.im - d.im), (a.im - c.im) - (d.re - b.re));
    }
}

INLINE void butterfly_of_two(const phasors *restrict from, size_t run, midge_phasor root,
                             phasors *restrict first, phasors *restrict second) {
    NOT_UNROLLED
    for (size_t lane = 0; lane < SIGNALS; lane++) {
        const midge_phasor odd = turned(from + run, lane, &root);
        set_lane(first, lane, from->re[lane] + odd.re, from->im[lane] + odd.im);
        set_lane(second, lane, from->re[lane] - odd.re, from->im[lane] - odd.im);
    }
}

// Joins transforms of length `done`, four at a time.
INLINE void join_fours(size_t length, size_t done, const midge_phasor *roots, const phasors *from,
                       phasors *to) {
    const size_t apart = length / 4, run = apart / done;
    for (size_t i = 0; i < run; i++, to++)
        butterfly_of_four(from + i, run, NULL, to, to + apart, to + 2 * apart, to + 3 * apart);
    for (size_t k = 1; k < done; k++) {
        const size_t turn = 2 * run * k;
        const midge_phasor three[] = {roots[turn], roots[2 * turn], roots[3 * turn]};
        for (size_t i = 0; i < run; i++, to++)
            butterfly_of_four(from + 4 * k * run + i, run, three, to, to + apart, to + 2 * apart,
                              to + 3 * apart);
    }
}

// `roots` are those of twice the length. Returns whichever array ends up with the result.
INLINE const phasors *transform_pairs(size_t length, const midge_phasor *roots, phasors *data,
                                      phasors *spare) {
    for (size_t done = 1; done < length;) {
        if (length / done & 0x55555555) { // What is left is a power of four.
            join_fours(length, done, roots, data, spare);
            done *= 4;
        } else {
            for (size_t i = 0; i < length / 2; i++)
                butterfly_of_two(data + i, length / 2, roots[0], spare + i, spare + length / 2 + i);
            done *= 2;
        }
        phasors *joined = spare;
        spare = data;
        data = joined;
    }
    return data;
}

INLINE void read_pair(const float *restrict samples, phasors *restrict pair) {
    NOT_UNROLLED
    for (size_t lane = 0; lane < SIGNALS; lane++)
        set_lane(pair, lane, (double)samples[lane], (double)samples[MIDGE_FOURIER_COLUMNS + lane]);
}

// Computes two mirrored bins of the real signals' spectra, from those of their pairs' transform.
INLINE void write_bins(const phasors *low, const phasors *high, midge_phasor root, float *bin,
                       float *mirror) {
    float parts[4][SIGNALS];
    NOT_UNROLLED
    for (size_t lane = 0; lane < SIGNALS; lane++) {
        const double re = low->re[lane] - high->re[lane], im = low->im[lane] + high->im[lane];
        const midge_phasor odd = {re * root.re - im * root.im, re * root.im + im * root.re};
        const midge_phasor even = {low->re[lane] + high->re[lane], low->im[lane] - high->im[lane]};
        parts[0][lane] = (float)((even.re + odd.im) / 2);
        parts[1][lane] = (float)((even.im - odd.re) / 2);
        parts[2][lane] = (float)((even.re - odd.im) / 2);
        parts[3][lane] = (float)((even.im + odd.re) / -2);
    }
    UNROLLED
    for (size_t i = 0; i < 4; i++)
        memcpy((i < 2 ? bin : mirror) + i % 2 * MIDGE_FOURIER_COLUMNS, parts[i], sizeof parts[i]);
}

static void transform_columns(const midge_fourier_columns *job) {
    enum { PAIR = 2 * MIDGE_FOURIER_COLUMNS };
    const size_t half = job->length / 2;
    phasors *data = job->scratch;
    for (size_t first = 0; first < job->columns; first += SIGNALS) {
        float *values = job->values + first;
        for (size_t i = 0; i < half; i++)
            read_pair(values + i * PAIR, data + i);
        const phasors *pairs = transform_pairs(half, job->roots, data, data + half);
        for (size_t k = 1; k <= half / 2; k++)
            write_bins(pairs + k, pairs + half - k, job->roots[k], values + k * PAIR,
                       values + (half - k) * PAIR);
        for (size_t lane = 0; lane < SIGNALS; lane++) {
            values[lane] = (float)(pairs->re[lane] + pairs->im[lane]);
            values[half * PAIR + lane] = (float)(pairs->re[lane] - pairs->im[lane]);
            values[MIDGE_FOURIER_COLUMNS + lane] = 0.0f;
            values[half * PAIR + MIDGE_FOURIER_COLUMNS + lane] = 0.0f;
        }
    }
}

#endif
