// Usage: test_kernels [--time | --best TABLE]
// Checks every kernel that this processor can run. --time also prints the speed of each, and --best
// fails unless TABLE is the one that Midge chooses here.

#include <stdio.h>

#include "harness.h"
#include "kernels/variants.h"
#include "os/os.h"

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

static void check_table(const midge_kernels *table) {
    if (table->features & ~midge_os_cpu_features()) {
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
    const char *best = midge_best_kernels(midge_os_cpu_features())->name;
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
    return 0;
}
