// Usage: test_kernels [--time | --best TABLE]
// Checks every kernel that this processor can run. --time also prints the speed of each, and --best
// fails unless TABLE is the one that Midge chooses here.

#include <stdio.h>

#include "harness.h"
#include "kernels/variants.h"
#include "os/os.h"
#ifdef HAS_AMX_EMULATOR
#include "../emulated/amx.h"
#endif

enum { ROUNDS = 200 };

// Tables share many of their parts.
static bool is_new(const void *part) {
    static const void *seen[64];
    size_t i = 0;
    while (seen[i] && seen[i] != part)
        i++;
    const bool was_absent = !seen[i];
    seen[i] = part;
    return was_absent;
}

#define CHECK_PART(check, part)                                                                    \
    if (is_new(part)) {                                                                            \
        for (current.round = 0; current.round < (current.is_timing ? 1 : ROUNDS); current.round++) \
            check(part);                                                                           \
    }

static uint32_t usable_features(void) {
    const uint32_t features = midge_os_cpu_features();
    return (features & MIDGE_CPU_AMX) && !midge_os_enable_amx() ? features ^ MIDGE_CPU_AMX
                                                                : features;
}

#ifdef HAS_AMX_EMULATOR
// The emulator is slow, and AMX's other kernels are those of AVX-512 VNNI.
static bool check_emulated_amx(void) {
    enum { EMULATED_ROUNDS = 40 };
    if ((midge_os_cpu_features() & MIDGE_CPU_UP_TO_AMX) != MIDGE_CPU_UP_TO_AVX512_VNNI ||
        current.is_timing)
        return true;
    start_emulating_amx();
    current.table = "amx";
    for (current.round = 0; current.round < EMULATED_ROUNDS; current.round++)
        check_many_rows(&midge_q8_amx);
    const bool passed = emulated_tile_products() && are_emulated_tiles_released();
    puts(passed ? "amx: passed under emulation" : "amx: the tiles were not used, or not released");
    return passed;
}
#endif

static void check_table(const midge_kernels *table) {
    if (table->features & ~usable_features()) {
        printf("%s: not on this processor\n", table->name);
        return;
    }
    current.table = table->name;
#ifdef __arm__
    current.flushes_subnormals = table->features & MIDGE_CPU_NEON;
#endif
    CHECK_PART(check_maps, table->maps)
    CHECK_PART(check_arrays, table->arrays)
    CHECK_PART(check_attention, table->attention)
    CHECK_PART(check_f32, table->f32)
    CHECK_PART(check_q8, table->q8)
    CHECK_PART(check_q8, table->q8_wide)
    CHECK_PART(check_quantized_rows, table->quantized_rows)
    CHECK_PART(check_copies, table->copies)
    CHECK_PART(check_reductions, table->reductions)
    printf("%s: passed\n", table->name);
}

int main(int argc, char **argv) {
    const char *best = midge_best_kernels(usable_features())->name;
    if (argc == 2 && !strcmp(argv[1], "--time")) {
        current.is_timing = true;
        puts("Billions of elements, or of products, in a second:");
    } else if (argc == 3 && !strcmp(argv[1], "--best")) {
        if (strcmp(best, argv[2]) != 0) {
            fprintf(stderr, "The best table here is %s, and not %s\n", best, argv[2]);
            return 1;
        }
    } else if (argc > 1) {
        fputs("Usage: test_kernels [--time | --best TABLE]\n", stderr);
        return 2;
    }
    for (const midge_kernels *const *table = midge_kernel_tables; *table; table++)
        check_table(*table);
#ifdef HAS_EVEX_TWINS
    extern const midge_q8_kernels q8_evex, q8_evex_wide; // See CMakeLists.txt.
    midge_kernels evex = *midge_best_kernels(MIDGE_CPU_AVX2);
    evex.name = "avxvnni-evex";
    evex.features = MIDGE_CPU_UP_TO_AVX512_VNNI;
    evex.q8 = &q8_evex;
    evex.q8_wide = &q8_evex_wide;
    check_table(&evex);
#endif
#ifdef HAS_AMX_EMULATOR
    if (!check_emulated_amx())
        return 1;
#endif
    return 0;
}
