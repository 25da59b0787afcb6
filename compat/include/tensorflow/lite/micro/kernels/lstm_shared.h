// The positions of an LSTM's tensors.

#ifndef TENSORFLOW_LITE_MICRO_KERNELS_LSTM_SHARED_H_
#define TENSORFLOW_LITE_MICRO_KERNELS_LSTM_SHARED_H_

namespace tflite {

enum : int {
    kLstmInputTensor,
    kLstmInputToInputWeightsTensor,
    kLstmInputToForgetWeightsTensor,
    kLstmInputToCellWeightsTensor,
    kLstmInputToOutputWeightsTensor,
    kLstmRecurrentToInputWeightsTensor,
    kLstmRecurrentToForgetWeightsTensor,
    kLstmRecurrentToCellWeightsTensor,
    kLstmRecurrentToOutputWeightsTensor,
    kLstmCellToInputWeightsTensor,
    kLstmCellToForgetWeightsTensor,
    kLstmCellToOutputWeightsTensor,
    kLstmInputGateBiasTensor,
    kLstmForgetGateBiasTensor,
    kLstmCellGateBiasTensor,
    kLstmOutputGateBiasTensor,
    kLstmProjectionWeightsTensor,
    kLstmProjectionBiasTensor,
    kLstmOutputStateTensor,
    kLstmCellStateTensor,
    kLstmInputLayerNormCoefficientsTensor,
    kLstmForgetLayerNormCoefficientsTensor,
    kLstmCellLayerNormCoefficientsTensor,
    kLstmOutputLayerNormCoefficientsTensor,
};

constexpr int kLstmOutputTensor = 0;

} // namespace tflite

#endif
