// The header by which Arduino's tools find the library. In a sketch, it also sends messages to
// Serial, unless the sketch has its own DebugLog.

#ifndef TENSORFLOWLITE_H_
#define TENSORFLOWLITE_H_

#include "tensorflow/lite/micro/micro_log.h"

#if defined(ARDUINO) && __has_include(<Arduino.h>) && !defined(TF_LITE_STRIP_ERROR_STRINGS)
#include <Arduino.h>

// A longer message is cut short, to spare the stack.
MIDGE_MICRO_WORK void midge_micro_log_to_serial(const char *format, va_list arguments) {
    char text[160];
    vsnprintf(text, sizeof text, format, arguments);
    Serial.print(text);
}
#endif

#endif
