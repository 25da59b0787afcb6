// Any bytes as a model: all that the reader offers is read, and then each signature is run.

#include <string.h>

#include "format/sparse.h"
#include "fuzz.h"
#include "runtime/heap/inspect.h"
#include "subject.h"

enum { MAX_MEMORY = 4 << 20, MILLISECONDS = 20, MOST_SIGNATURES = 3 };

static void read_text(const char *text) {
    if (text)
        touch(text, strlen(text));
}

static void read_tensor(const midge_subgraph *subgraph, int32_t index) {
    const midge_tensor tensor = midge_file_tensor(subgraph, index);
    read_text(tensor.name);
    touch(tensor.data, tensor.data ? tensor.bytes : 0);
    const midge_string first = midge_string_at(&tensor, 0);
    touch(first.bytes, first.size);
    midge_file_shape_signature(subgraph, index);

    const midge_quantization quantization = midge_file_quantization(subgraph, index);
    for (int32_t i = 0; !quantization.has_details && (uint32_t)i < quantization.scales.count; i++) {
        midge_quantization_scale(&quantization, i);
        midge_quantization_zero_point(&quantization, i);
    }
    midge_blockwise blocks;
    midge_file_blockwise(subgraph, index, &blocks);

    if (midge_file_storage(subgraph, index) == MIDGE_STORAGE_SPARSE && tensor.bytes < MAX_MEMORY &&
        midge_sparse_check(subgraph, index, NULL) == MIDGE_OK) {
        void *dense = malloc(tensor.bytes + !tensor.bytes);
        midge_sparse_expand(subgraph, index, dense);
        free(dense);
    }
}

static void read_node(const midge_subgraph *subgraph, uint32_t index) {
    const midge_file_node node = midge_file_node_at(subgraph, index);
    read_text(midge_opcode_name(midge_file_opcode(subgraph->file, node.opcode_index)));
    const midge_vector options = midge_file_custom_options(subgraph->file, &node);
    touch(options.items, options.count);
    const midge_callees callees = midge_file_callees(subgraph->file, &node);
    for (uint32_t i = 0; i < callees.count; i++)
        midge_callees_at(&callees, i);
}

static void read_file(midge_file file) {
    for (uint32_t i = 0; i < midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count; i++) {
        const midge_subgraph subgraph = midge_file_subgraph(file, i);
        for (uint32_t tensor = 0; tensor < subgraph.tensors.count; tensor++)
            read_tensor(&subgraph, (int32_t)tensor);
        for (uint32_t node = 0; node < subgraph.nodes.count; node++)
            read_node(&subgraph, node);
    }
    for (int32_t i = 0; midge_file_signature_key(file, (size_t)i); i++) {
        const midge_entry entry = midge_file_entry(file, i);
        const bool is_sound = midge_file_check_signature(file, (uint32_t)i, NULL) == MIDGE_OK;
        for (size_t port = 0; port < (size_t)entry.inputs.count + entry.outputs.count; port++)
            read_text(is_sound ? midge_entry_tensor(&entry, port).name
                               : midge_entry_port(&entry, port).alias);
    }
}

static void run_signatures(midge_model *model, uint64_t seed) {
    midge_options options = MIDGE_OPTIONS_INIT;
    options.max_memory = MAX_MEMORY;
    subject family[1 + MOST_SIGNATURES];
    size_t count = 0;
    do {
        family[count] = subject_on_heap(model, &options);
        options.share_state_with = family[0].net;
        options.signature = midge_model_signature(model, count++);
    } while (options.signature && count < MIDGE_COUNT(family));

    for (subject *member = family; member < family + count; member++) {
        if (member->net)
            subject_run(member, seed, seed & 8 ? TAME_VALUES : ANY_BITS, MILLISECONDS);
        subject_free(member);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const uint64_t seed = seed_of(bytes, size);
    const size_t misalignment = seed % 2;
    uint8_t *block = malloc(misalignment + size + !size);
    require(block, "there is no memory for a copy");
    midge_model *model = open_model(memcpy(block + misalignment, bytes, size), size);
    if (model) {
        read_file(midge_model_file(model));
        run_signatures(model, seed);
    }
    midge_model_free(model);
    free(block);
    return 0;
}
