// For QEMU's Cortex-M boards and its RISC-V board "virt", with board.ld.

#include "board.h"

#include <string.h>

enum { OPEN = 0x01, PRINT = 0x04, WRITE = 0x05, READ = 0x06, EXIT = 0x20 };

static intptr_t semihost(intptr_t operation, const void *argument) {
#ifdef __riscv
    register intptr_t result __asm__("a0") = operation;
    register const void *block __asm__("a1") = argument;
    __asm__ volatile(".option push\n.option norvc\n.balign 16\n"
                     "slli zero, zero, 0x1f\nebreak\nsrai zero, zero, 7\n.option pop"
                     : "+r"(result)
                     : "r"(block)
                     : "memory");
#else
    register intptr_t result __asm__("r0") = operation;
    register const void *block __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(block) : "memory");
#endif
    return result;
}

void board_print(const char *text) {
    semihost(PRINT, text);
}

intptr_t board_open(const char *path, bool for_writing) {
    enum { READ_BINARY = 1, WRITE_BINARY = 5 };
    return semihost(OPEN, (uintptr_t[]){(uintptr_t)path, for_writing ? WRITE_BINARY : READ_BINARY,
                                        strlen(path)});
}

bool board_read(intptr_t file, void *bytes, size_t count) {
    return semihost(READ, (uintptr_t[]){(uintptr_t)file, (uintptr_t)bytes, count}) == 0;
}

bool board_write(intptr_t file, const void *bytes, size_t count) {
    return semihost(WRITE, (uintptr_t[]){(uintptr_t)file, (uintptr_t)bytes, count}) == 0;
}

static void stop(int status) {
    enum { APPLICATION_EXIT = 0x20026 };
    semihost(EXIT, (intptr_t[]){APPLICATION_EXIT, status});
}

// Starting ----------------------------------------------------------------------------------------

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
int main(void);
void start(void);

__attribute__((used, aligned(4))) static void fault(void) {
    board_print("the processor faulted\n");
    stop(3);
}

__attribute__((used, noinline)) static void run(void) {
    memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    stop(main());
}

#ifdef __riscv

__attribute__((naked, section(".start"))) void start(void) {
    __asm__("la sp, stack_top\nla t0, fault\n"
            ".option push\n.option arch, +zicsr\ncsrw mtvec, t0\n.option pop\nj run");
}

#else

static void set_bits(uintptr_t address, uint32_t bits) {
    *(volatile uint32_t *)address |= bits; // NOLINT(performance-no-int-to-ptr): it is a register.
    __asm__ volatile("dsb\nisb");
}

void start(void) {
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
    set_bits(0xE000ED88, 0xF << 20); // CPACR: turns on floats and vectors.
#endif
#ifndef __ARM_FEATURE_UNALIGNED
    set_bits(0xE000ED14, 1 << 3);    // CCR: traps unaligned accesses, as a Cortex-M0 does.
#endif
    run();
}

__attribute__((used, section(".start"))) static const struct {
    char *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {start, fault, fault}};

#endif
