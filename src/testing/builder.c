#include "testing/builder.h"

#include <string.h>

#include "base/error.h"
#include "base/type.h"
#include "graph/operator.h"
#include "testing/options.h"

midge_builder *midge_builder_start(void *memory, size_t size) {
    const size_t skipped = (size_t)(0 - (uintptr_t)memory) % _Alignof(midge_builder);
    if (!memory || size < skipped + sizeof(midge_builder))
        return NULL;
    midge_builder *builder = (void *)((uint8_t *)memory + skipped);
    *builder = (midge_builder){midge_start_writing(builder + 1, size - skipped - sizeof *builder)};
    return builder;
}

static size_t count_of(midge_builder *builder, midge_test_list list) {
    if (!list.items && list.count)
        midge_builder_refuse(builder, "a list", "is NULL, but has a count");
    return list.items ? list.count : 0;
}

static midge_flat_ref write_list(midge_builder *builder, midge_test_list list) {
    return midge_flat_vector(&builder->out.flat, list.items, count_of(builder, list),
                             sizeof *list.items);
}

static midge_opcode opcode_named(const char *name) {
    int32_t code = 0;
    for (const char *known = midge_tflite_operator_names; *known;
         known += strlen(known) + 1, code++) {
        if (!strcmp(known, name))
            return (midge_opcode){code, name};
    }
    return (midge_opcode){TFL_OP_CUSTOM, name};
}

const char *midge_operator_name(const midge_operator *registration) {
    const midge_op_def *def = registration ? registration->def : NULL;
    return def ? midge_opcode_name((midge_opcode){def->code, def->custom_name}) : NULL;
}

void midge_builder_node(midge_builder *builder, const midge_test_node *node) {
    midge_builder_raw_node(builder, node, (midge_test_list){NULL, 0}, (midge_string){NULL, 0});
}

void midge_builder_raw_node(midge_builder *builder, const midge_test_node *node,
                            midge_test_list intermediates, midge_string custom_options) {
    if (!builder)
        return;
    const size_t option_count = node ? midge_test_option_count(node->options) : 0;
    if (!node || !node->name || option_count > MIDGE_MOST_TEST_OPTIONS) {
        midge_builder_refuse(builder, "a node", "has no name, or more than 16 options");
        return;
    }
    midge_flat_value values[MIDGE_MOST_TEST_OPTIONS];
    midge_node_parts parts = {opcode_named(node->name), 1, .options = values};
    parts.inputs = write_list(builder, node->inputs);
    parts.outputs = write_list(builder, node->outputs);
    parts.intermediates = intermediates.count ? write_list(builder, intermediates) : 0;
    if (custom_options.size && parts.opcode.builtin == TFL_OP_CUSTOM)
        parts.custom_options =
            midge_flat_vector(&builder->out.flat, custom_options.bytes, custom_options.size, 1);
    else if (option_count && parts.opcode.builtin == TFL_OP_CUSTOM)
        parts.custom_options = midge_custom_test_options(&builder->out.flat, node->options);
    else if (option_count)
        parts.option_count = midge_builtin_test_options(builder, node, values);
    midge_write_node(&builder->out, &parts);
}

void midge_builder_end_subgraph(midge_builder *builder, midge_test_list inputs,
                                midge_test_list outputs) {
    if (!builder)
        return;
    const midge_flat_ref given = write_list(builder, inputs);
    midge_end_subgraph(&builder->out, given, write_list(builder, outputs));
}

void midge_builder_offline_plan(midge_builder *builder, midge_test_list offsets) {
    if (!builder)
        return;
    offsets.count = count_of(builder, offsets);
    midge_flat_writer *flat = &builder->out.flat;
    const int32_t header[] = {1, 1, (int32_t)offsets.count}; // The first two are ignored.
    const midge_flat_ref words =
        midge_flat_vector(flat, NULL, sizeof header + offsets.count * sizeof(int32_t), 1);
    for (size_t i = 0, first = MIDGE_COUNT(header); words && i < first + offsets.count; i++)
        midge_store_integer(MIDGE_INT32, midge_flat_items(flat, words), i,
                            i < first ? header[i] : offsets.items[i - first]);
    midge_write_metadata(&builder->out, "OfflineMemoryAllocation", words);
}

midge_status midge_builder_finish(midge_builder *builder, midge_string *file, midge_error *error) {
    if (!file)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the result is NULL");
    *file = (midge_string){NULL, 0};
    const midge_vector bytes =
        builder ? midge_finish_writing(&builder->out) : (midge_vector){NULL, 0};
    if (!bytes.items)
        return midge_fail(error, MIDGE_ERROR_MEMORY,
                          "the model does not fit in the builder's memory");
    if (builder->fault)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "%.*s %s", 80, builder->subject,
                          builder->fault);
    *file = (midge_string){(const char *)bytes.items, bytes.count};
    return MIDGE_OK;
}
