// The logistic function and tanh, with results in Q0.15. LiteRT and TFLite Micro compute each in
// two ways, which differ in their last bits.

#ifndef MIDGE_NUMERIC_ACTIVATION_Q16_H
#define MIDGE_NUMERIC_ACTIVATION_Q16_H

#include "base/common.h"

// By interpolation in a table, as in the int16 LOGISTIC and TANH and in TFLite Micro's LSTM. The
// real argument is x / MIDGE_ACTIVATION_Q16_ONE, so multiply a Q3.12 element by 3 to get x.
enum { MIDGE_ACTIVATION_Q16_ONE = 3 << 12 };

enum { MIDGE_LOGISTIC_POINTS = 256 };
extern const uint16_t midge_logistic_points[MIDGE_LOGISTIC_POINTS]; // logistic(i / 24) in Q0.16.

int16_t midge_logistic_q16(int32_t x);
int16_t midge_tanh_q16(int32_t x);

// By series in 16-bit arithmetic, as in LiteRT's integer LSTM.
int16_t midge_logistic_series_q16(int16_t x);                   // For Q3.12.
int16_t midge_tanh_series_q16(int16_t x, int32_t integer_bits); // 0 to 6 integer bits.

#endif
