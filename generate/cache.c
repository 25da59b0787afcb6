#define _DEFAULT_SOURCE // For madvise.

#include "cache.h"

#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

enum {
    TENSOR_ALIGNMENT = 64,
    BLOCK_ALIGNMENT = 64 << 10
}; // The second is a whole number of pages.

static bool is_same_tensor_type(const midge_tensor *a, const midge_tensor *b) {
    return a->type == b->type && a->shape.rank == b->shape.rank &&
           !memcmp(a->shape.dims, b->shape.dims, (size_t)a->shape.rank * sizeof *a->shape.dims);
}

static midge_status unknown_input(const lm_signature *signature, const char *name,
                                  midge_error *error) {
    return LM_UNSUPPORTED(error, "%.80s has the input %.80s, which Midge does not know how to fill",
                          signature->key, name);
}

midge_status midge_lm_lay_out_cache(const lm_signature *decode, lm_cache_layout *layout,
                                    midge_error *error) {
    layout->tensors = calloc(decode->in.count, sizeof *layout->tensors);
    layout->offsets = calloc(decode->in.count, sizeof *layout->offsets);
    if (!layout->tensors || !layout->offsets)
        return LM_NO_MEMORY(error);
    for (size_t i = 0; i < decode->in.count; i++) {
        if (midge_lm_is_filled(decode, i))
            continue;
        const midge_tensor tensor = decode->in.tensors[i];
        if (midge_lm_find_port(&decode->out, tensor.name) < 0)
            return unknown_input(decode, tensor.name, error);
        if (tensor.bytes > INT32_MAX)
            return LM_UNSUPPORTED(error, "%.80s is over 2 GiB, which is the limit", tensor.name);
        layout->tensors[layout->count] = tensor;
        layout->offsets[layout->count++] = layout->bytes;
        layout->bytes +=
            (tensor.bytes + TENSOR_ALIGNMENT - 1) / TENSOR_ALIGNMENT * TENSOR_ALIGNMENT;
    }
    if (!layout->count)
        return LM_UNSUPPORTED(error, "%.80s has no cache among its inputs", decode->key);
    return midge_lm_check_cache(layout, decode, error);
}

void midge_lm_release_cache_layout(lm_cache_layout *layout) {
    free(layout->tensors);
    free(layout->offsets);
}

midge_bound_buffer midge_lm_cache_ports(const lm_cache_layout *layout, size_t index,
                                        const lm_signature *signature) {
    const char *name = layout->tensors[index].name;
    return (midge_bound_buffer){midge_lm_find_port(&signature->in, name),
                                midge_lm_find_port(&signature->out, name)};
}

midge_status midge_lm_check_cache(const lm_cache_layout *layout, const lm_signature *signature,
                                  midge_error *error) {
    bool is_cache[LM_MAX_PORTS] = {false};
    for (size_t i = 0; i < layout->count; i++) {
        const midge_tensor *tensor = &layout->tensors[i];
        const midge_bound_buffer ports = midge_lm_cache_ports(layout, i, signature);
        const midge_tensor input = midge_lm_port_at(&signature->in, ports.input);
        const midge_tensor output = midge_lm_port_at(&signature->out, ports.output);
        if ((ports.input >= 0 && !is_same_tensor_type(&input, tensor)) ||
            (ports.output >= 0 && !is_same_tensor_type(&output, tensor)))
            return LM_DAMAGED(error, "the cache %.80s changes its type or shape in %.80s",
                              tensor->name, signature->key);
        if (ports.input >= 0)
            is_cache[ports.input] = true;
    }
    for (size_t i = 0; i < signature->in.count; i++) {
        if (!is_cache[i] && !midge_lm_is_filled(signature, i))
            return unknown_input(signature, signature->in.tensors[i].name, error);
    }
    return MIDGE_OK;
}

// For a large block, calloc takes fresh pages from the system and does not touch them.
midge_status midge_lm_allocate_cache(const lm_cache_layout *layout, lm_cache *cache,
                                     midge_error *error) {
    const bool fits = layout->bytes <= SIZE_MAX / 2;
    cache->block = fits ? calloc((size_t)layout->bytes + BLOCK_ALIGNMENT, 1) : NULL;
    if (!cache->block)
        return LM_FAIL(error, MIDGE_ERROR_MEMORY, "there is no memory for a cache of %llu bytes",
                       (unsigned long long)layout->bytes);
    cache->bytes = (uint8_t *)cache->block + -(uintptr_t)cache->block % BLOCK_ALIGNMENT;
#ifdef MADV_NOHUGEPAGE
    // With huge pages, the first token would touch the whole cache.
    madvise(cache->bytes, (size_t)layout->bytes, MADV_NOHUGEPAGE);
#endif
    return MIDGE_OK;
}

bool midge_lm_is_zero(const uint8_t *bytes, size_t size) {
    return !size || (!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
}

// Writing zeros to a page that was never used would make the system give it memory. Reading does
// not.
void midge_lm_clear_cache(const lm_cache_layout *layout, const lm_cache *cache) {
    enum { PAGE_BYTES = 4096 };
    for (size_t at = 0; at < layout->bytes; at += PAGE_BYTES) {
        const size_t size = LM_MIN((size_t)layout->bytes - at, PAGE_BYTES);
        if (!midge_lm_is_zero(cache->bytes + at, size))
            memset(cache->bytes + at, 0, size);
    }
}

void midge_lm_release_cache(lm_cache *cache) {
    free(cache->block);
}
