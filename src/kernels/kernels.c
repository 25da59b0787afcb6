#include "base/cpu_features.h"
#include "kernels/variants.h"

const midge_kernels *const midge_kernel_tables[] = {
#define MIDGE_INSTRUCTION_SET(name, needs, also_allows, floats, q8, q8_wide)                       \
    &(const midge_kernels){#name,                                                                  \
                           needs,                                                                  \
                           &midge_arrays_##floats,                                                 \
                           &midge_f32_##floats,                                                    \
                           &midge_q8_##q8,                                                         \
                           &midge_q8_##q8_wide,                                                    \
                           .maps = &midge_maps_##floats,                                           \
                           .quantized_rows = &midge_quantized_rows_##floats,                       \
                           .copies = &midge_copies_##floats,                                       \
                           .reductions = &midge_reductions_##floats,                               \
                           .attention = &midge_attention_##floats},
#include "kernels/instruction_sets.def"
#undef MIDGE_INSTRUCTION_SET
    NULL,
};

const midge_kernels *midge_best_kernels(uint32_t features) {
    const midge_kernels *const *table = midge_kernel_tables;
    while ((*table)->features & ~features)
        table++;
    return *table;
}

uint8_t midge_kernels_number(const midge_kernels *kernels) {
    uint8_t number = 0;
    while (midge_kernel_tables[number] != kernels)
        number++;
    return number;
}
