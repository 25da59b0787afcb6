#include "runtime/heap/program_cache.h"

#include "base/shape.h"

enum { MOST_PROGRAMS = 64, MOST_BYTES = 8 << 20 };

// A reused program must behave exactly as a new one would. That rules out state, whose size may
// depend on the shapes, and the caller's own operators and plug-ins, which are told of each plan.
static bool is_reusable(const midge_program *program) {
    const midge_settings *settings = program->graph.settings;
    return program->input_shapes && !midge_program_awaits_data(program) &&
           !settings->state->cells.count && !settings->custom_operators && !settings->find_claimant;
}

static size_t bytes_in(const midge_memory *memory) {
    return memory->used[MIDGE_LASTING] + memory->used[MIDGE_TEMPORARY];
}

// Frees the program that `link` points to, and all older ones.
static void free_from(midge_program **link) {
    while (*link) {
        midge_program *program = *link;
        *link = program->older;
        midge_program_free(program);
    }
}

void midge_cache_program(midge_program_cache *cache, midge_program *program) {
    if (!is_reusable(program)) {
        midge_program_free(program);
        return;
    }
    midge_program_suspend(program);
    program->older = cache->newest;
    cache->newest = program;

    midge_program **link = &cache->newest;
    for (size_t count = 0, bytes = 0; *link && count < MOST_PROGRAMS; count++) {
        bytes += bytes_in(&(*link)->memory) + bytes_in(&(*link)->rewritten_model);
        if (bytes > MOST_BYTES)
            break;
        link = &(*link)->older;
    }
    free_from(link);
}

static bool has_shapes(const midge_program *program, const midge_shape *input_shapes) {
    for (uint32_t i = 0; i < program->entry.inputs.count; i++) {
        if (!midge_shape_equal(&program->input_shapes[i], &input_shapes[i]))
            return false;
    }
    return true;
}

midge_program *midge_take_cached_program(midge_program_cache *cache,
                                         const midge_shape *input_shapes) {
    midge_program **link = &cache->newest;
    while (*link && !has_shapes(*link, input_shapes))
        link = &(*link)->older;
    midge_program *found = *link;
    if (found)
        *link = found->older;
    return found;
}

void midge_program_cache_clear(midge_program_cache *cache) {
    free_from(&cache->newest);
}
