// Options for InterpreterBuilder and Interpreter::ApplyOptions.

#ifndef TENSORFLOW_LITE_INTERPRETER_OPTIONS_H_
#define TENSORFLOW_LITE_INTERPRETER_OPTIONS_H_

namespace tflite {

class InterpreterOptions {
  public:
    // Gives every tensor memory of its own, so that inner tensors can be read after Invoke.
    void SetPreserveAllTensors(bool value = true) {
        preserves_all_tensors_ = value;
    }

    bool GetPreserveAllTensors() const {
        return preserves_all_tensors_;
    }

    // These tune upstream's memory and delegates, and have no effect on Midge.
    void SetEnsureDynamicTensorsAreReleased(bool = true) {
    }

    void OptimizeMemoryForLargeTensors(int = 0) {
    }

    void SetDisableDelegateClustering(bool = true) {
    }

    void SetCacheConstantCastOp(bool) {
    }

    void SetShloCompositeInlining(bool) {
    }

  private:
    bool preserves_all_tensors_ = false;
};

} // namespace tflite

#endif
