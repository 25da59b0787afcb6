// The profiler's clock. By default it is the C library's under an operating system or with
// TF_LITE_USE_CTIME, and stands at 0 on a board. Define the two functions to use a timer.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_TIME_H_
#define TENSORFLOW_LITE_MICRO_MICRO_TIME_H_

#include <stdint.h>

#include "tensorflow/lite/micro/port.h"

#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32) || defined(TF_LITE_USE_CTIME)
#include <time.h>
#define MIDGE_MICRO_TICKS clock()
#define MIDGE_MICRO_TICK_RATE CLOCKS_PER_SEC
#else
#define MIDGE_MICRO_TICKS 0
#define MIDGE_MICRO_TICK_RATE 0
#endif

MIDGE_MICRO_WORK uint32_t midge_micro_ticks() {
    return static_cast<uint32_t>(MIDGE_MICRO_TICKS);
}

MIDGE_MICRO_WORK uint32_t midge_micro_tick_rate() {
    return MIDGE_MICRO_TICK_RATE;
}

namespace tflite {

uint32_t GetCurrentTimeTicks();
uint32_t ticks_per_second();

#if MIDGE_MICRO_DEFAULTS_IN_HEADERS && !defined(MIDGE_MICRO_OWN_CLOCK)
// NOLINTBEGIN(misc-definitions-in-headers): they are weak.
MIDGE_MICRO_DEFAULT uint32_t GetCurrentTimeTicks() {
    return midge_micro_ticks();
}

MIDGE_MICRO_DEFAULT uint32_t ticks_per_second() {
    return midge_micro_tick_rate();
}
// NOLINTEND(misc-definitions-in-headers)
#endif

inline uint32_t TicksToMs(uint32_t ticks) {
    const uint32_t rate = ticks_per_second();
    return rate ? static_cast<uint32_t>(uint64_t{ticks} * 1000 / rate) : 0;
}

} // namespace tflite

#endif
