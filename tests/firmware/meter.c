// With -icount, QEMU's timers advance by the same amount for each instruction.

#include "meter.h"

#if __ARM_ARCH_PROFILE == 'M' || __riscv_xlen == 32

static volatile uint32_t *at(uintptr_t address) {
    return (volatile uint32_t *)address; // NOLINT(performance-no-int-to-ptr): it is a register.
}

static uint32_t time_work(void (*work)(void)) {
#if defined(__riscv)
    const uint32_t before = *at(0x0200BFF8); // The low word of mtime, on QEMU's board "virt".
    work();
    return *at(0x0200BFF8) - before;
#elif defined(__ARM_FEATURE_MVE)
    const uint32_t before = *at(0x49302018); // The counter of an MPS3 board.
    work();
    return *at(0x49302018) - before;
#else
    *at(0x40000008) = *at(0x40000004) = UINT32_MAX; // Timer 0 of an MPS2 board counts down.
    *at(0x40000000) = 1;
    work();
    return UINT32_MAX - *at(0x40000004);
#endif
}

enum { KNOWN_INSTRUCTIONS = 2000000, PAINTED_WORDS = 4096, PAINT = 0x5A17C3E9 };

static void run_known_loop(void) {
    uint32_t rounds = KNOWN_INSTRUCTIONS / 2;
#ifdef __riscv
    __asm__ volatile("1: addi %0, %0, -1\nbnez %0, 1b" : "+r"(rounds));
#else
    __asm__ volatile(".syntax unified\n1: subs %0, #1\nbne 1b" : "+l"(rounds) : : "cc");
#endif
}

cost measure(void (*work)(void)) {
    volatile uint32_t *top;
#ifdef __riscv
    __asm__ volatile("mv %0, sp" : "=r"(top));
#else
    __asm__ volatile("mov %0, sp" : "=r"(top));
#endif
    for (int i = 1; i <= PAINTED_WORDS; i++)
        top[-i] = PAINT;
    const uint64_t ticks = time_work(work);
    int words = PAINTED_WORDS;
    while (words > 0 && top[-words] == PAINT)
        words--;
    return (cost){(uint32_t)(ticks * KNOWN_INSTRUCTIONS / time_work(run_known_loop)),
                  4 * (uint32_t)words};
}

#else

cost measure(void (*work)(void)) {
    work();
    return (cost){0, 0};
}

#endif
