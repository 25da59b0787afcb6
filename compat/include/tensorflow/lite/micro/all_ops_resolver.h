// A resolver with every operator, as older programs use. It links the code of them all.

#ifndef TENSORFLOW_LITE_MICRO_ALL_OPS_RESOLVER_H_
#define TENSORFLOW_LITE_MICRO_ALL_OPS_RESOLVER_H_

#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

namespace tflite {

// It has room for some custom operators too.
class AllOpsResolver : public MicroMutableOpResolver<128> {
  public:
    AllOpsResolver() {
#define MIDGE_MICRO_OPERATOR(method, ...) Add##method();
#include "tensorflow/lite/micro/kernels/micro_ops.def"
    }
};

namespace ops {
namespace micro {
using AllOpsResolver = tflite::AllOpsResolver;
}
} // namespace ops

} // namespace tflite

#endif
