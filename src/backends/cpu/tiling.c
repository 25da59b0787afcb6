#include "backends/cpu/tiling.h"

#include "steps/cpu/tile.h"

enum {
    L1_SHARE = 24 * 1024, // How much of each cache a tile may use.
    L2_SHARE = 256 * 1024,
    MAX_WORKER_BYTES = 32 * 1024 * 1024,
    MAX_SCRATCH_BYTES = 1024 * 1024 * 1024,
    ROW_MULTIPLE = 24, // A multiple of every kernel's tile_rows.
};

static int32_t even_share(int32_t extent, size_t parts, size_t multiple) {
    const size_t share = midge_round_up(midge_divide_up((size_t)extent, parts), multiple);
    return (int32_t)MIDGE_MIN(share, (size_t)extent);
}

// How many parts of at most `size` to cut `extent` into. Unless there are many images, the count is
// rounded up to a multiple of `threads`, so that threads get equal shares.
static size_t part_count(const midge_window *window, int32_t extent, size_t size,
                         uint32_t threads) {
    const size_t parts = midge_divide_up((size_t)extent, MIDGE_MAX(size, 1));
    return (uint32_t)window->batches >= 4 * threads ? parts : midge_round_up(parts, threads);
}

// Returns the number of threads worth using, when each output is a sum over `words` words.
static uint32_t decide_parallel(midge_tiled_params *params, const midge_product_kernels *products,
                                uint64_t words, uint32_t threads) {
    const midge_convolution *shape = &params->shape;
    const uint64_t vectors =
        midge_window_pixels(&shape->window) *
        (uint64_t)midge_divide_up((size_t)shape->output_channels, products->lanes);
    // The cost of the epilogue is estimated from the number of words in the panel's header.
    params->is_parallel = threads > 1 && vectors * (words + 2 * (uint64_t)products->header_words) >=
                                             MIDGE_MIN_PARALLEL_WORK;
    return params->is_parallel ? threads : 1;
}

static void tile_gemm(midge_tiled_params *params, const midge_product_kernels *products,
                      uint32_t threads) {
    const midge_convolution *shape = &params->shape;
    const midge_window *window = &shape->window;
    const midge_runs runs = midge_runs_of(shape, products);
    const uint64_t words = (uint64_t)runs.count * runs.words;
    threads = decide_parallel(params, products, words, threads);

    // Every tile reads all the weights. So if the weights are large, tiles are large too, and tasks
    // divide the columns. Otherwise a tile is sized so that its input and output stay in the L1
    // cache, for the next panel and for the maps.
    const uint64_t weight_bytes =
        midge_panels_bytes(products, (uint32_t)shape->group_outputs, words);
    const size_t pixel_bytes = (size_t)shape->input_channels * MIDGE_WORD_BYTES / products->depth;
    const size_t result_bytes = (size_t)shape->output_channels * midge_result_bytes(params);
    const size_t pixels =
        weight_bytes > L2_SHARE
            ? 10 * ROW_MULTIPLE
            : (size_t)midge_clamp((int32_t)(L1_SHARE / (pixel_bytes + result_bytes)),
                                  2 * ROW_MULTIPLE, 20 * ROW_MULTIPLE);
    const size_t panels =
        midge_divide_up((size_t)shape->group_outputs, midge_panel_columns(products));
    const size_t all_pixels = midge_window_pixels(window);
    const bool may_split = !params->is_out_of_order && !params->zero_taps.channels &&
                           shape->group_outputs == shape->output_channels;
    // If threads divide the columns, each reads all the pixels. If they divide the pixels, each
    // reads all the weights. Prefer to repeat the smaller read.
    const bool shares_columns =
        may_split && (all_pixels < (size_t)products->tile_rows * threads ||
                      ((panels % threads == 0 || panels >= 4 * (size_t)threads) &&
                       weight_bytes > (uint64_t)all_pixels * (pixel_bytes + result_bytes)));
    const size_t parts = midge_divide_up(MIDGE_MIN(pixels, all_pixels) * result_bytes, L2_SHARE);
    params->column_parts =
        may_split ? (uint32_t)MIDGE_MIN(panels, midge_round_up(parts, shares_columns ? threads : 1))
                  : 1;
    const uint32_t sharers = shares_columns ? 1 : threads;

    const size_t width = (size_t)window->x.output;
    if (width > 2 * pixels || window->y.output == 1) {
        params->tile_height = 1;
        // With few tiles, equal sizes matter more than being a multiple of the kernel's tile_rows.
        const size_t tiles = part_count(window, window->x.output, pixels, sharers);
        params->tile_width = even_share(
            window->x.output, tiles, tiles < 8 * (size_t)sharers && sharers > 1 ? 1 : ROW_MULTIPLE);
    } else {
        params->tile_height = even_share(
            window->y.output,
            part_count(window, window->y.output, midge_divide_up(pixels, width), sharers), 1);
        params->tile_width = window->x.output;
    }
}

// Every tile reads all the weights, so a layer with more input channels gets more blocks per tile.
static void tile_winograd(midge_tiled_params *params, const midge_product_kernels *products,
                          uint32_t threads) {
    const midge_convolution *shape = &params->shape;
    const midge_window *window = &shape->window;
    const size_t size = params->winograd_block,
                 words = (size_t)shape->input_channels / products->depth;
    threads = decide_parallel(params, products, (size == 2 ? 5 : 3) * (uint64_t)words, threads);
    const size_t blocks = (size_t)midge_clamp((int32_t)words, 48, 144);
    const size_t across = midge_divide_up((size_t)window->x.output, size);
    const size_t down = midge_divide_up((size_t)window->y.output, size);
    const size_t panels =
        midge_divide_up((size_t)shape->output_channels, midge_panel_columns(products));
    // If threads divide the columns, each transforms all the input, and runs the maps on one pixel
    // at a time. That pays only if each has many channels, or if there are too few rows to divide.
    const bool splits_columns =
        across * down <= blocks && panels >= threads &&
        ((size_t)shape->output_channels >= 64 * (size_t)threads || down < threads);
    params->column_parts = splits_columns ? threads : 1;
    params->tile_width = even_share(window->x.output, midge_divide_up(across, blocks), size);
    const size_t rows = MIDGE_MAX(blocks / across, 1) * size;
    params->tile_height =
        even_share(window->y.output,
                   part_count(window, window->y.output, rows, splits_columns ? 1 : threads), size);
}

// With a stride of 1, several neighbouring pixels can be treated as one pixel with more channels,
// which fills the vectors. Returns how many pixels to group.
static uint32_t pixel_group(const midge_convolution *shape, const midge_product_kernels *products) {
    const size_t channels = (size_t)shape->input_channels;
    const bool wastes_lanes = midge_round_up(channels, products->lanes) >= channels + channels / 4;
    uint32_t group = 1;
    while (wastes_lanes && shape->window.x.stride == 1 && group * channels % products->lanes)
        group *= 2;
    return group;
}

static void tile_depthwise(midge_tiled_params *params, const midge_product_kernels *products,
                           uint32_t threads) {
    const midge_convolution *shape = &params->shape;
    const midge_window *window = &shape->window;
    params->pixel_group = pixel_group(shape, products);
    threads = decide_parallel(params, products, midge_depthwise_words(window, products), threads);

    // Tiles are tall, because each one stages again some rows that the tile above it has staged.
    const size_t width =
        MIDGE_MAX(L2_SHARE / 4 / MIDGE_WORD_BYTES / (size_t)shape->input_channels, 32);
    const bool splits_rows = (uint32_t)window->y.output >= threads;
    params->tile_width = even_share(
        window->x.output, part_count(window, window->x.output, width, splits_rows ? 1 : threads),
        8 * (size_t)params->pixel_group);
    params->tile_height =
        even_share(window->y.output,
                   part_count(window, window->y.output, threads > 1 ? 28 : SIZE_MAX, threads), 1);
}

// Tiles are tall, because the kernel spends two extra rows on each strip. They are narrow enough
// for the staged input to stay in the L2 cache.
static void tile_strips(midge_tiled_params *params, const midge_product_kernels *products,
                        uint32_t threads) {
    enum { ROWS = 16 };
    const midge_window *window = &params->shape.window;
    threads = decide_parallel(params, products, midge_depthwise_words(window, products), threads);
    const bool splits_rows = (uint32_t)window->y.output >= threads;
    params->tile_height = even_share(
        window->y.output, part_count(window, window->y.output, ROWS, splits_rows ? threads : 1), 1);
    const size_t column_bytes = (size_t)midge_inputs_under(&window->y, params->tile_height) *
                                (size_t)window->x.stride * MIDGE_WORD_BYTES / products->depth;
    const size_t width =
        MIDGE_MAX(L2_SHARE / 2 / column_bytes / (size_t)params->shape.input_channels,
                  MIDGE_MAX(4 * params->pixel_group, 8));
    params->tile_width = even_share(
        window->x.output, part_count(window, window->x.output, width, splits_rows ? 1 : threads),
        params->pixel_group);
}

bool midge_scratch_fits(double bytes, uint32_t threads) {
    return bytes <= (double)MAX_WORKER_BYTES && bytes * threads <= (double)MAX_SCRATCH_BYTES;
}

bool midge_choose_tiles(midge_arrangement *layer, bool holds, uint32_t threads) {
    midge_tiled_params *params = &layer->params;
    const midge_product_kernels *products = midge_layer_products(layer);
    params->column_parts = 1;
    double bytes, held_rows = 1;
    if (params->is_in_strips) {
        tile_strips(params, products, threads);
        bytes = midge_depthwise_3x3_scratch_bytes(params, products);
    } else if (layer->method == MIDGE_BY_DEPTHWISE) {
        tile_depthwise(params, products, threads);
        bytes = midge_depthwise_scratch_bytes(params, products);
    } else if (layer->method == MIDGE_BY_WINOGRAD) {
        tile_winograd(params, products, threads);
        bytes = midge_winograd_scratch_bytes(params, products);
    } else {
        tile_gemm(params, products, threads);
        bytes = midge_gemm_scratch_bytes(params, products);
        held_rows = params->tile_height;
    }
    const double held = holds ? held_rows * params->tile_width * params->shape.output_channels *
                                    (double)midge_result_bytes(params)
                              : 0;
    const uint32_t holdings = params->row_limit ? 2 : 1;
    if (!midge_scratch_fits(bytes + holdings * held, threads))
        return false;
    params->holding_bytes = holdings * (uint32_t)midge_round_up((size_t)held, MIDGE_HEAP_ALIGNMENT);
    params->worker_bytes =
        params->holding_bytes + (uint32_t)midge_round_up((size_t)bytes, MIDGE_HEAP_ALIGNMENT);
    return true;
}
