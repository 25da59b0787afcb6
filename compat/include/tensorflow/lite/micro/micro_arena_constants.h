// The alignment of the buffers that a kernel asks its MicroContext for.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_ARENA_CONSTANTS_H_
#define TENSORFLOW_LITE_MICRO_MICRO_ARENA_CONSTANTS_H_

namespace tflite {

constexpr int MicroArenaBufferAlignment() {
    return 16;
}

} // namespace tflite

#endif
