// The weak defaults of TFLite Micro's port, which tools/distribute.py adds to midge.c.
// tensorflow/lite/micro/port.h says why they are there.
//
// The C++ headers define the functions that do the work. So a program in C, where those are null,
// gets no stdio from this file.

#ifdef __ELF__

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define MIDGE_WEAK __attribute__((weak))

MIDGE_WEAK void midge_micro_log(const char *format, va_list arguments);
MIDGE_WEAK void midge_micro_log_to_serial(const char *format, va_list arguments);
MIDGE_WEAK int midge_micro_format(char *buffer, size_t size, const char *format, va_list arguments);
MIDGE_WEAK uint32_t midge_micro_ticks(void);
MIDGE_WEAK uint32_t midge_micro_tick_rate(void);

MIDGE_WEAK void DebugLog(const char *format, va_list arguments);
MIDGE_WEAK int DebugVsnprintf(char *buffer, size_t size, const char *format, va_list arguments);

void DebugLog(const char *format, va_list arguments) {
    if (midge_micro_log_to_serial)
        midge_micro_log_to_serial(format, arguments);
    else if (midge_micro_log)
        midge_micro_log(format, arguments);
}

int DebugVsnprintf(char *buffer, size_t size, const char *format, va_list arguments) {
    return midge_micro_format ? midge_micro_format(buffer, size, format, arguments) : 0;
}

// These three are functions of the namespace tflite, under their names in the C++ ABI.
MIDGE_WEAK void midge_default_setup(void) __asm__("_ZN6tflite16InitializeTargetEv");
MIDGE_WEAK uint32_t midge_default_ticks(void) __asm__("_ZN6tflite19GetCurrentTimeTicksEv");
MIDGE_WEAK uint32_t midge_default_tick_rate(void) __asm__("_ZN6tflite16ticks_per_secondEv");

void midge_default_setup(void) {
}

uint32_t midge_default_ticks(void) {
    return midge_micro_ticks ? midge_micro_ticks() : 0;
}

uint32_t midge_default_tick_rate(void) {
    return midge_micro_tick_rate ? midge_micro_tick_rate() : 0;
}

#endif
