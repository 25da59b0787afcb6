// What a piece of work costs on an emulated board. Elsewhere, and on RISC-V, the figures are 0.

#ifndef MIDGE_TESTS_FIRMWARE_METER_H
#define MIDGE_TESTS_FIRMWARE_METER_H

#include <stdint.h>

typedef struct cost {
    uint32_t instructions;
    uint32_t stack_bytes;
} cost;

cost measure(void (*work)(void));

#endif
