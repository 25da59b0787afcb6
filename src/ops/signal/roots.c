#include "ops/signal/roots.h"

static midge_status fill_roots(midge_node *node, const midge_recipe *recipe, void *constant) {
    (void)node;
    midge_phasor *roots = constant;
    const size_t count = recipe->bytes / sizeof *roots;
    for (size_t k = 0; k < count; k++)
        roots[k] = midge_portable_phasor(-2 * MIDGE_PI * (double)k / (double)count);
    return MIDGE_OK;
}

midge_operand midge_roots(midge_node *node, int32_t count) {
    return midge_derive(
        node, &(midge_recipe){.fill = fill_roots, .bytes = (size_t)count * sizeof(midge_phasor)});
}
