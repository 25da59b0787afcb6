// Linked into a program with --wrap, this makes Midge find AMX on a processor that has only AVX-512
// VNNI. At its exit, the program prints how many tile products were emulated.

#define _POSIX_C_SOURCE 200809L

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "amx.h"
#include "os/os.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
uint32_t __real_midge_os_cpu_features(void), __wrap_midge_os_cpu_features(void);
bool __wrap_midge_os_enable_amx(void);
int __real_pthread_sigmask(int how, const sigset_t *set, sigset_t *previous);
int __wrap_pthread_sigmask(int how, const sigset_t *set, sigset_t *previous);

uint32_t __wrap_midge_os_cpu_features(void) {
    return __real_midge_os_cpu_features() | MIDGE_CPU_AMX;
}

bool __wrap_midge_os_enable_amx(void) {
    start_emulating_amx();
    return true;
}

// Midge's threads block every signal, but the emulator needs SIGILL.
int __wrap_pthread_sigmask(int how, const sigset_t *set, sigset_t *previous) {
    sigset_t others = *set;
    sigdelset(&others, SIGILL);
    return __real_pthread_sigmask(how, &others, previous);
}
// NOLINTEND(bugprone-reserved-identifier)

__attribute__((destructor)) static void report(void) {
    fprintf(stderr, "%lu tile products\n", emulated_tile_products());
    if (!are_emulated_tiles_released()) {
        fputs("A thread has not released its tile registers\n", stderr);
        _exit(1);
    }
}
