// Arm's Ethos-U NPUs: the custom operator `ethos-u`, which Arm's compiler Vela puts in a model. It
// hands the operator's commands and tensors to Arm's driver. docs/ethos-u.md is the guide.
//
// Put &midge_ethos_u in the list of custom operators. The driver is referred to weakly, so a
// program without one still links and can plan the model, as `midge compile` does.

#ifndef MIDGE_ETHOS_U_H
#define MIDGE_ETHOS_U_H

#include "midge/custom.h"

#ifdef __cplusplus
extern "C" {
#endif

struct ethosu_driver;

enum {
    MIDGE_ETHOS_U_ALIGNMENT = 16,
    MIDGE_ETHOS_U_MOST_ADDRESSES = 8, // The NPU has that many registers for base addresses.
};

// The driver's functions, under names that cannot clash with those in <ethosu_driver.h>.
typedef struct ethosu_driver *midge_ethos_u_reserver(void);
typedef void midge_ethos_u_releaser(struct ethosu_driver *driver);
typedef int midge_ethos_u_invoker(struct ethosu_driver *driver, const void *commands,
                                  int command_bytes, uint64_t *addresses, const size_t *sizes,
                                  int address_count, void *user);

#if defined(__GNUC__) && defined(__ELF__)
static midge_ethos_u_reserver midge_ethos_u_reserve
    __attribute__((weakref("ethosu_reserve_driver")));
static midge_ethos_u_releaser midge_ethos_u_release
    __attribute__((weakref("ethosu_release_driver")));
static midge_ethos_u_invoker midge_ethos_u_invoke __attribute__((weakref("ethosu_invoke_v3")));
#else
static midge_ethos_u_reserver *const midge_ethos_u_reserve = NULL;
static midge_ethos_u_releaser *const midge_ethos_u_release = NULL;
static midge_ethos_u_invoker *const midge_ethos_u_invoke = NULL;
#endif

static inline bool midge_ethos_u_has_driver(void) {
    midge_ethos_u_invoker *const invoke = midge_ethos_u_invoke;
    return invoke != NULL;
}

static inline bool midge_ethos_u_is_aligned(const void *address) {
    return (uintptr_t)address % MIDGE_ETHOS_U_ALIGNMENT == 0;
}

// The inputs are the commands, the weights, the scratch, the fast scratch, and then the real
// inputs.
static inline const char *midge_ethos_u_prepare(midge_custom_preparation *preparation) {
    const midge_operation *operation = preparation->operation;
    const midge_string options = operation->custom_options;
    // The options are a FlexBuffer of one small integer, which says that the inputs are as above.
    if (options.size != 3 || options.bytes[0] != 1)
        return "has options that are not those of Vela";
    if (operation->input_count < 4 || !operation->input(operation, 0).data)
        return "needs Vela's constant commands, its weights and its two scratch tensors";
    for (size_t i = 0; i < 2; i++) {
        const midge_tensor constant = operation->input(operation, i);
        if (constant.bytes && !midge_ethos_u_is_aligned(constant.data))
            return "has unaligned commands or weights: start the model at a multiple of 16 bytes";
    }
    return NULL;
}

static inline const char *midge_ethos_u_run(const midge_custom_call *call) {
    if (!midge_ethos_u_has_driver())
        return "needs an Ethos-U, and this program has no driver for one";
    uint64_t addresses[MIDGE_ETHOS_U_MOST_ADDRESSES];
    size_t sizes[MIDGE_ETHOS_U_MOST_ADDRESSES];
    // The commands reach the real inputs and outputs through the scratch, so some may be left out.
    int count = 0;
    for (size_t i = 1;
         i < call->input_count + call->output_count && count < MIDGE_ETHOS_U_MOST_ADDRESSES; i++) {
        const midge_tensor *tensor =
            i < call->input_count ? &call->inputs[i] : &call->outputs[i - call->input_count];
        if (!midge_ethos_u_is_aligned(tensor->data))
            return "has a tensor that is not aligned to 16 bytes";
        addresses[count] = (uintptr_t)tensor->data;
        sizes[count++] = tensor->bytes;
    }
    // A driver that serves several kinds of NPU gives NULL here, and chooses one when it is
    // invoked.
    struct ethosu_driver *driver = midge_ethos_u_reserve();
    const int result =
        midge_ethos_u_invoke(driver, call->inputs[0].data, (int)call->inputs[0].bytes, addresses,
                             sizes, count, call->user);
    midge_ethos_u_release(driver);
    return result < 0 ? "failed in the Ethos-U driver" : NULL;
}

// The driver passes `user` to ethosu_inference_begin and ethosu_inference_end. To set it, list a
// copy of this struct.
#ifdef __GNUC__
__attribute__((unused))
#endif
static const midge_custom_operator midge_ethos_u = {sizeof(midge_custom_operator),
                                                    "ethos-u",
                                                    0,
                                                    NULL,
                                                    midge_ethos_u_prepare,
                                                    midge_ethos_u_run,
                                                    NULL,
                                                    NULL,
                                                    true};

#ifdef __cplusplus
}
#endif

#endif
