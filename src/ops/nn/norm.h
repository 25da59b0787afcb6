// midge.layer_norm and midge.rms_norm, which the pass `norms` writes.

#ifndef MIDGE_OPS_NN_NORM_H
#define MIDGE_OPS_NN_NORM_H

// Their inputs. The gain and the bias may be omitted.
enum { MIDGE_NORM_X, MIDGE_NORM_EPSILON, MIDGE_NORM_GAIN, MIDGE_NORM_BIAS, MIDGE_NORM_INPUTS };

#endif
