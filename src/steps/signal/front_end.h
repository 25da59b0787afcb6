// The integer audio front end of TFLite Micro's Signal library, except its Fourier transform.
// Unsigned values wrap around wherever they do in that library.

#ifndef MIDGE_STEPS_SIGNAL_FRONT_END_H
#define MIDGE_STEPS_SIGNAL_FRONT_END_H

#include "steps/step.h"

typedef struct midge_taper_params {
    int32_t frames;
    int32_t frame_size;
    int32_t shift;
} midge_taper_params;

// Multiplies each frame by a window. Operands, all int16: input, window, output.
extern const midge_step_kind midge_step_taper;

// Shifts a signal left as far as it can go without overflow. The parameter is an int32_t count.
// Operands: int16 input, int16 output, and the int32 shift, also an output.
extern const midge_step_kind midge_step_auto_scale;

typedef struct midge_energy_params {
    int32_t bins;
    int32_t first; // Bins before this, and those from `end` on, give 0.
    int32_t end;
} midge_energy_params;

// Operands: pairs of int16, uint32 output.
extern const midge_step_kind midge_step_energy;

typedef struct midge_filter_bank_params {
    int32_t channels;
    int32_t bins;
    int32_t weights; // The length of each of the two arrays of weights.
} midge_filter_bank_params;

// Each channel is a triangular filter: channel c rises over span c of the bins, and falls over span
// c + 1. Operands: uint32 input, int16 falling weights, int16 rising weights, three int16 arrays
// with each span's first bin, first weight and width, and uint64 output.
extern const midge_step_kind midge_step_filter_bank;

// Rounded square roots, shifted right. The parameter is an int32_t count. Operands: uint64 input,
// int32 shift, uint32 output.
extern const midge_step_kind midge_step_filter_bank_root;

typedef struct midge_denoise_params {
    int32_t channels;
    // The weights of the signal and of the old noise in the new noise estimate. [0] is for even
    // channels and [1] for odd ones.
    int32_t signal_weights[2];
    int32_t noise_weights[2];
    int32_t floor;         // The least fraction of the signal that remains.
    int32_t fraction_bits; // The fraction bits of the weights and of `floor`.
    int32_t noise_bits;    // The noise estimate has this many more fraction bits than the signal.
    int32_t clamps_noise;  // Whether the estimate is kept from exceeding the signal.
} midge_denoise_params;

// Subtracts a running mean, the noise estimate. Operands, all uint32: input, output, a second
// output for the estimate, and the estimate as state.
extern const midge_step_kind midge_step_denoise;

typedef struct midge_pcan_params {
    int32_t channels;
    int32_t table_size;
    int32_t shift;
} midge_pcan_params;

// Per-channel amplitude normalisation. Operands: uint32 input, uint32 noise, int16 table of gains,
// uint32 output.
extern const midge_step_kind midge_step_pcan;

typedef struct midge_filter_bank_log_params {
    int32_t channels;
    int32_t input_shift;
    int32_t output_scale;
} midge_filter_bank_log_params;

enum { MIDGE_LOG_SEGMENTS = 128 };

// Operands: uint32 input, int16 output, and a uint16 table of log2(1 + x) - x in 65536ths, for x at
// both ends of every segment of [0, 1].
extern const midge_step_kind midge_step_filter_bank_log;

#endif
