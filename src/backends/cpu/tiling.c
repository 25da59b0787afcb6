#include "backends/cpu/tiling.h"

#include "base/memory.h"

enum {
    L1_SHARE = 16 * 1024, // What one array may take of each cache.
    L2_SHARE = 256 * 1024,
    MAX_WORKER_BYTES = 32 * 1024 * 1024,
    MAX_SCRATCH_BYTES = 1024 * 1024 * 1024,
    // A layer of fewer vector operations than this is over before another thread could help.
    MIN_PARALLEL_WORK = 12000,
    ROW_MULTIPLE = 24, // Of every kernel's tile rows.
};

static int32_t even_share(int32_t extent, size_t parts, size_t multiple) {
    const size_t share = midge_round_up(midge_divide_up((size_t)extent, parts), multiple);
    return (int32_t)MIDGE_MIN(share, (size_t)extent);
}

// The number of parts of at most `size` that an image is cut into, so that threads have equal
// shares.
static size_t part_count(const midge_window *window, int32_t extent, size_t size,
                         uint32_t threads) {
    const size_t parts = midge_divide_up((size_t)extent, MIDGE_MAX(size, 1));
    return (uint32_t)window->batches >= 4 * threads ? parts : midge_round_up(parts, threads);
}

// Returns the number of threads worth using, for `words` products in each output.
static uint32_t decide_parallel(midge_tiled_params *params, const midge_product_kernels *products,
                                uint64_t words, uint32_t threads) {
    const midge_convolution *shape = &params->shape;
    const uint64_t vectors =
        midge_window_pixels(&shape->window) *
        (uint64_t)midge_divide_up((size_t)shape->output_channels, products->lanes);
    // An integer output takes about as long to finish as its header has words.
    params->is_parallel = threads > 1 && vectors * (words + 2 * (uint64_t)products->header_words) >=
                                             MIN_PARALLEL_WORK;
    return params->is_parallel ? threads : 1;
}

static bool set_scratch(midge_tiled_params *params, double bytes, uint32_t threads) {
    if (bytes > MAX_WORKER_BYTES || bytes * threads > MAX_SCRATCH_BYTES)
        return false;
    params->worker_bytes = (uint32_t)midge_round_up((size_t)bytes, MIDGE_HEAP_ALIGNMENT);
    return true;
}

// Where each output pixel reads just its own input pixel, all images are one long row.
static void flatten_if_pointwise(midge_window *window) {
    const midge_window_axis *axes[] = {&window->y, &window->x};
    for (size_t i = 0; i < MIDGE_COUNT(axes); i++) {
        if (axes[i]->taps != 1 || axes[i]->output != axes[i]->input || axes[i]->padding ||
            (axes[i]->stride != 1 && axes[i]->input > 1))
            return;
    }
    const int32_t pixels = (int32_t)midge_window_pixels(window);
    *window = (midge_window){1, {1, 1, 1, 1, 1, 0}, {pixels, pixels, 1, 1, 1, 0}};
}

bool midge_tile_gemm(midge_tiled_params *params, const midge_product_kernels *products,
                     uint32_t threads) {
    midge_convolution *shape = &params->shape;
    midge_window *window = &shape->window;
    flatten_if_pointwise(window);
    const midge_runs runs = midge_runs_of(shape, products);
    const uint64_t words = (uint64_t)runs.count * runs.words;
    threads = decide_parallel(params, products, words, threads);

    // Every tile reads all the weights. Where those are many, tiles are large and threads take
    // columns. Otherwise a tile's input stays in the first cache from one panel to the next.
    const uint64_t weight_bytes =
        midge_panels_bytes(products, (uint32_t)shape->group_outputs, words);
    const size_t pixel_bytes = (size_t)shape->input_channels * MIDGE_WORD_BYTES / products->depth;
    const size_t pixels = weight_bytes > L2_SHARE
                              ? 10 * ROW_MULTIPLE
                              : (size_t)midge_clamp((int32_t)(L1_SHARE / pixel_bytes),
                                                    2 * ROW_MULTIPLE, 20 * ROW_MULTIPLE);
    const size_t panels = midge_divide_up((size_t)shape->group_outputs,
                                          (size_t)products->lanes * products->panel_vectors);
    const size_t all_pixels = midge_window_pixels(window);
    const bool splits_columns =
        all_pixels < (size_t)products->tile_rows * threads ||
        (panels >= 4 * (size_t)threads && weight_bytes > all_pixels * pixel_bytes);
    params->column_parts = splits_columns ? (uint32_t)MIDGE_MIN(panels, threads) : 1;
    const uint32_t sharers = splits_columns ? 1 : threads;

    const size_t width = (size_t)window->x.output;
    if (width > 2 * pixels || window->y.output == 1) {
        params->tile_height = 1;
        params->tile_width = even_share(
            window->x.output, part_count(window, window->x.output, pixels, sharers), ROW_MULTIPLE);
    } else {
        params->tile_height = even_share(
            window->y.output,
            part_count(window, window->y.output, midge_divide_up(pixels, width), sharers), 1);
        params->tile_width = window->x.output;
    }
    return set_scratch(params, midge_gemm_scratch_bytes(params, products), threads);
}

// With a stride of 1, neighbouring pixels can count as further channels of one, and so fill
// vectors.
static uint32_t pixel_group(const midge_convolution *shape, const midge_product_kernels *products) {
    const size_t channels = (size_t)shape->input_channels;
    const bool wastes_lanes = midge_round_up(channels, products->lanes) >= channels + channels / 4;
    uint32_t group = 1;
    while (wastes_lanes && shape->window.x.stride == 1 && group * channels % products->lanes)
        group *= 2;
    return group;
}

bool midge_tile_depthwise(midge_tiled_params *params, const midge_product_kernels *products,
                          uint32_t threads) {
    const midge_convolution *shape = &params->shape;
    const midge_window *window = &shape->window;
    params->pixel_group = pixel_group(shape, products);
    threads = decide_parallel(
        params, products, (uint64_t)midge_tap_layers(window, products) * (uint64_t)window->x.taps,
        threads);

    // Tiles are tall, since each starts by staging rows that the one above has staged too.
    const size_t width =
        MIDGE_MAX(L2_SHARE / 4 / MIDGE_WORD_BYTES / (size_t)shape->input_channels, 32);
    const bool splits_rows = (uint32_t)window->y.output >= threads;
    params->tile_width = even_share(
        window->x.output, part_count(window, window->x.output, width, splits_rows ? 1 : threads),
        8 * (size_t)params->pixel_group);
    params->tile_height =
        even_share(window->y.output,
                   part_count(window, window->y.output, threads > 1 ? 28 : SIZE_MAX, threads), 1);
    return set_scratch(params, midge_depthwise_scratch_bytes(params, products), threads);
}
