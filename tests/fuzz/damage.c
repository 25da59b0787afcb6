// Usage: damage MODEL TRUNCATIONS CORRUPTIONS MAX_MEMORY
//
// Runs damaged copies of a model, the same ones each time, and prints how many ran, were refused
// and were cancelled. It fails if one crashes, fails without a reason, or hangs.

#include <string.h>
#include <unistd.h>

#include "../unit/random.h"
#include "base/type.h"
#include "fuzz.h"
#include "os/os.h"
#include "runtime/heap/inspect.h"
#include "subject.h"

enum { CANCEL_MILLISECONDS = 1000, HANG_SECONDS = 10, WEIGHTS_BYTES = 256 };

static size_t max_memory;
static unsigned ran, refused, cancelled;

static void try_copy(const uint8_t *bytes, size_t size, uint64_t seed) {
    alarm(HANG_SECONDS);
    midge_model *model = open_model(bytes, size);
    midge_options options = MIDGE_OPTIONS_INIT;
    options.max_memory = max_memory;
    options.backends = seed % 4 == 0 ? "mcu" : NULL;
    subject copy =
        model ? subject_on_heap(model, &options) : (subject){.status = MIDGE_ERROR_MODEL};
    if (copy.net)
        subject_run(&copy, seed, TAME_VALUES, CANCEL_MILLISECONDS);
    ++*(copy.status == MIDGE_OK                ? &ran
        : copy.status == MIDGE_ERROR_CANCELLED ? &cancelled
                                               : &refused);
    subject_free(&copy);
    midge_model_free(model);
    alarm(0);
}

// Damage to weights only changes the results, so it would waste most tries.
static void mark_weights(midge_mapping file, bool *is_weight) {
    midge_file model;
    midge_error error;
    require(!midge_file_read(file.bytes, file.size, &model, &error), "%s", error.message);
    for (uint32_t i = 0; i < midge_file_vector(model, TFL_MODEL_SUBGRAPHS).count; i++) {
        const midge_subgraph subgraph = midge_file_subgraph(model, i);
        for (int32_t index = 0; (uint32_t)index < subgraph.tensors.count; index++) {
            const midge_tensor tensor = midge_file_tensor(&subgraph, index);
            if (tensor.data && tensor.bytes > WEIGHTS_BYTES)
                memset(is_weight + ((uint8_t *)tensor.data - model.bytes), true, tensor.bytes);
        }
    }
}

static void corrupt(uint8_t *bytes, size_t size, const bool *is_weight, uint64_t *seed) {
    static const int32_t words[] = {0, 1, 2, -1, 1000, 65536, INT32_MAX, INT32_MIN, 0x7FC00000};
    size_t at = random_bits(seed) % size;
    while (is_weight[at] && random_bits(seed) % 1000)
        at = random_bits(seed) % size;
    const uint32_t bits = random_bits(seed);
    if (bits % 3 == 0 && at + sizeof *words <= size)
        midge_store_integer(MIDGE_INT32, bytes, at / sizeof *words,
                            words[bits / 3 % MIDGE_COUNT(words)]);
    else
        bytes[at] ^= (uint8_t)(bits % 3 == 1 ? 1u << bits / 3 % 8 : 1 + bits / 3 % 255);
}

// Exactly that large, for AddressSanitizer.
static uint8_t *copy_of(const void *bytes, size_t size) {
    uint8_t *copy = malloc(size + !size);
    require(copy, "there is no memory for a copy");
    return memcpy(copy, bytes, size);
}

int main(int count, char **arguments) {
    require(count == 5, "expected MODEL TRUNCATIONS CORRUPTIONS MAX_MEMORY");
    const size_t truncations = strtoul(arguments[2], NULL, 10);
    const size_t corruptions = strtoul(arguments[3], NULL, 10);
    max_memory = strtoul(arguments[4], NULL, 10);
    midge_mapping file;
    midge_error error;
    require(!midge_os_map(arguments[1], &file, &error), "%s", error.message);
    bool *is_weight = calloc(file.size, sizeof *is_weight);
    require(is_weight, "there is no memory to mark the weights");
    mark_weights(file, is_weight);

    for (size_t i = 0; i < truncations + corruptions; i++) {
        uint64_t seed = i * file.size;
        const size_t size = i < truncations ? (file.size - 1) * (i + 1) / truncations : file.size;
        uint8_t *copy = copy_of(file.bytes, size);
        for (int32_t left = random_between(&seed, 1, 3); i >= truncations && left > 0; left--)
            corrupt(copy, size, is_weight, &seed);
        try_copy(copy, size, i);
        free(copy);
    }
    printf("%u %u %u\n", ran, refused, cancelled);
    free(is_weight);
    midge_os_unmap(file);
    return 0;
}
