// Constants of the header that starts the ancillary data of a TFLM_DECODE node.

#ifndef TENSORFLOW_LITE_MICRO_KERNELS_DECODE_STATE_H_
#define TENSORFLOW_LITE_MICRO_KERNELS_DECODE_STATE_H_

#include <stddef.h>
#include <stdint.h>

namespace tflite {

struct DecodeState {
    static constexpr size_t kDcmSizeInBytes = 16;

    // The first byte names the method.
    static constexpr uint8_t kDcmTypeLUT = 0;
    static constexpr uint8_t kDcmTypeHuffman = 1;
    static constexpr uint8_t kDcmTypePrune = 2;
};

// The byte that gives the size of a Huffman table: the width of its entries, and its first bits.
struct DecodeStateHuffman : DecodeState {
    static constexpr uint8_t kDcmTableSize32BitsMask = 0x01;
    static constexpr size_t kDcmTableSizeInitialShift = 4;
};

} // namespace tflite

#endif
