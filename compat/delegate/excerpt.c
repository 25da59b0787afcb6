#include "delegate/excerpt.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/shape.h"
#include "host/builtin_data.h"

static bool can_write_all(const TfLiteContext *context, const TfLiteIntArray *tensors) {
    for (int i = 0; tensors && i < tensors->size; i++) {
        if (tensors->data[i] < 0)
            continue;
        const TfLiteTensor *tensor = &context->tensors[tensors->data[i]];
        const midge_type type = tflite_type_in_midge(tensor->type);
        const midge_shape shape = tflite_shape_of(tensor->dims);
        // Variables are refused, because the host could not reset one that Midge holds.
        if (!midge_type_bits(type) || type == MIDGE_RESOURCE || tensor->is_variable ||
            tensor->quantization.type > kTfLiteAffineQuantization ||
            midge_shape_check(&shape, type, NULL) != MIDGE_OK)
            return false;
    }
    return true;
}

bool tflite_can_write(const TfLiteContext *context, const TfLiteNode *node,
                      const TfLiteRegistration *registration) {
    const int32_t code = registration->builtin_code;
    return code != TFL_OP_IF && code != TFL_OP_WHILE && code != TFL_OP_CALL_ONCE &&
           tflite_knows_options(code) && can_write_all(context, node->inputs) &&
           can_write_all(context, node->outputs) && can_write_all(context, node->intermediates);
}

typedef struct {
    TfLiteContext *context;
    const int *weight_producers;
    midge_file_writer out;
    // For each host tensor: its index in the file plus 1, or 0 if not written yet.
    int32_t *numbers;
    TfLiteIntArray *inputs;
} writer;

// Tensors -----------------------------------------------------------------------------------------

static midge_flat_ref write_array(writer *self, const TfLiteIntArray *array) {
    return array ? midge_flat_vector(&self->out.flat, array->data, (size_t)array->size, sizeof(int))
                 : 0;
}

static midge_flat_ref write_scales(writer *self, const TfLiteTensor *tensor) {
    const TfLiteAffineQuantization *affine = tensor->quantization.params;
    if (tensor->quantization.type != kTfLiteAffineQuantization || !affine || !affine->scale ||
        !affine->zero_point)
        return 0;
    midge_flat_writer *flat = &self->out.flat;
    const midge_flat_ref scales =
        midge_flat_vector(flat, affine->scale->data, (size_t)affine->scale->size, sizeof(float));
    const midge_flat_ref zero_points =
        midge_flat_vector(flat, NULL, (size_t)affine->zero_point->size, sizeof(int64_t));
    for (int i = 0; zero_points && i < affine->zero_point->size; i++)
        midge_store_integer(MIDGE_INT64, midge_flat_items(flat, zero_points), (size_t)i,
                            affine->zero_point->data[i]);
    return midge_write_quantization(&self->out, scales, zero_points, affine->quantized_dimension);
}

static midge_flat_ref write_indices(writer *self, const TfLiteIntArray *indices) {
    return midge_flat_table(
        &self->out.flat, &(midge_flat_value){TFL_INT32_VECTOR_VALUES, write_array(self, indices)},
        1);
}

static midge_flat_ref write_level(writer *self, const TfLiteDimensionMetadata *level) {
    const bool is_dense = level->format == kTfLiteDimDense;
    const uint8_t tag = midge_union_tag(&midge_tflite_schema, TFL_UNION_SPARSE_INDEX_VECTOR,
                                        TFL_TABLE_INT32_VECTOR);
    const midge_flat_ref segments = is_dense ? 0 : write_indices(self, level->array_segments);
    const midge_flat_ref indices = is_dense ? 0 : write_indices(self, level->array_indices);
    const midge_flat_value values[] = {
        {TFL_DIMENSION_METADATA_FORMAT, level->format},
        {TFL_DIMENSION_METADATA_DENSE_SIZE, level->dense_size},
        {TFL_DIMENSION_METADATA_ARRAY_SEGMENTS_TYPE, is_dense ? 0 : tag},
        {TFL_DIMENSION_METADATA_ARRAY_SEGMENTS, segments},
        {TFL_DIMENSION_METADATA_ARRAY_INDICES_TYPE, is_dense ? 0 : tag},
        {TFL_DIMENSION_METADATA_ARRAY_INDICES, indices},
    };
    return midge_flat_table(&self->out.flat, values, MIDGE_COUNT(values));
}

static midge_flat_ref write_sparsity(writer *self, const TfLiteSparsity *sparsity) {
    midge_flat_ref levels[2 * MIDGE_MAX_RANK];
    const uint32_t count =
        (uint32_t)midge_clamp(sparsity->dim_metadata_size, 0, MIDGE_COUNT(levels));
    for (uint32_t i = 0; i < count; i++)
        levels[i] = write_level(self, &sparsity->dim_metadata[i]);
    const midge_flat_ref list = midge_flat_vector(&self->out.flat, NULL, count, sizeof *levels);
    for (uint32_t i = 0; i < count; i++)
        midge_flat_link(&self->out.flat, list, i, levels[i]);
    const midge_flat_ref order = write_array(self, sparsity->traversal_order);
    const midge_flat_value values[] = {
        {TFL_SPARSITY_PARAMETERS_TRAVERSAL_ORDER, order},
        {TFL_SPARSITY_PARAMETERS_BLOCK_MAP, write_array(self, sparsity->block_map)},
        {TFL_SPARSITY_PARAMETERS_DIM_METADATA, list},
    };
    return midge_flat_table(&self->out.flat, values, MIDGE_COUNT(values));
}

static void write_tensor(writer *self, int index) {
    const TfLiteTensor *tensor = &self->context->tensors[index];
    midge_tensor_parts parts = {tflite_type_in_midge(tensor->type), tflite_shape_of(tensor->dims),
                                tensor->name};
    if (tensor->allocation_type == kTfLiteMmapRo)
        parts.data = midge_flat_vector(&self->out.flat, tensor->data.data, tensor->bytes, 1);
    parts.quantization = write_scales(self, tensor);
    parts.sparsity = tensor->sparsity ? write_sparsity(self, tensor->sparsity) : 0;
    self->numbers[index] = 1 + midge_write_tensor(&self->out, &parts);
}

// Writes a list of host tensors as indices in the file, adding any tensor that is not there yet.
static midge_flat_ref write_list(writer *self, const TfLiteIntArray *list) {
    for (int i = 0; list && i < list->size; i++) {
        if (list->data[i] >= 0 && !self->numbers[list->data[i]])
            write_tensor(self, list->data[i]);
    }
    const midge_flat_ref vector = write_array(self, list);
    for (int i = 0; vector && i < list->size; i++)
        midge_store_integer(MIDGE_INT32, midge_flat_items(&self->out.flat, vector), (size_t)i,
                            list->data[i] < 0 ? -1 : self->numbers[list->data[i]] - 1);
    return vector;
}

// Nodes -------------------------------------------------------------------------------------------

// NOLINTNEXTLINE(misc-no-recursion): a constant has at most two makers behind it.
static void write_node(writer *self, int index) {
    TfLiteNode *node;
    TfLiteRegistration *registration;
    if (self->context->GetNodeAndRegistration(self->context, index, &node, &registration) !=
            kTfLiteOk ||
        (node->outputs->size && self->numbers[node->outputs->data[0]]))
        return;
    for (int i = 0; i < node->inputs->size; i++) {
        const int input = node->inputs->data[i];
        if (input < 0 || self->numbers[input])
            continue;
        if (self->weight_producers[input] >= 0) {
            write_node(self, self->weight_producers[input]);
            continue;
        }
        if (self->context->tensors[input].allocation_type != kTfLiteMmapRo)
            self->inputs->data[self->inputs->size++] = input;
        write_tensor(self, input);
    }
    midge_flat_value options[TFLITE_MOST_OPTIONS];
    midge_node_parts parts = {{registration->builtin_code, registration->custom_name},
                              registration->version,
                              .options = options};
    parts.inputs = write_list(self, node->inputs);
    parts.outputs = write_list(self, node->outputs);
    parts.intermediates = write_list(self, node->intermediates);
    parts.option_count = tflite_write_options(&self->out.flat, registration->builtin_code,
                                              node->builtin_data, options);
    if (registration->builtin_code == TFL_OP_CUSTOM)
        parts.custom_options = midge_flat_vector(&self->out.flat, node->custom_initial_data,
                                                 (size_t)node->custom_initial_data_size, 1);
    midge_write_node(&self->out, &parts);
}

static midge_vector write_file(writer *self, const int *nodes, int node_count,
                               const TfLiteIntArray *outputs) {
    self->inputs->size = 0;
    for (int i = 0; i < node_count; i++)
        write_node(self, nodes[i]);
    const midge_flat_ref inputs = write_list(self, self->inputs);
    midge_end_subgraph(&self->out, inputs, write_list(self, outputs));
    return midge_finish_writing(&self->out);
}

// Retries with a buffer 16 times as large until the file fits. That is cheap, because pages that
// are never written take no memory.
midge_status tflite_write_excerpt(TfLiteContext *context, const int *nodes, int node_count,
                                  const TfLiteIntArray *outputs, const int *weight_producers,
                                  tflite_excerpt *excerpt, midge_error *error) {
    *excerpt = (tflite_excerpt){.inputs = TfLiteIntArrayCreate((int)context->tensors_size),
                                .outputs = TfLiteIntArrayCopy(outputs)};
    midge_vector file = {NULL, 0};
    for (uint64_t size = 1 << 15;
         excerpt->inputs && excerpt->outputs && !file.items && size <= (uint64_t)1 << 31;
         size *= 16) {
        free(excerpt->memory);
        excerpt->memory = malloc((size_t)size);
        int32_t *numbers = calloc(context->tensors_size, sizeof *numbers);
        if (excerpt->memory && numbers)
            file = write_file(&(writer){context, weight_producers,
                                        midge_start_writing(excerpt->memory, (size_t)size), numbers,
                                        excerpt->inputs},
                              nodes, node_count, outputs);
        free(numbers);
    }
    if (!file.items)
        return midge_fail(error, MIDGE_ERROR_MEMORY,
                          "out of memory, or the weights are past 2 GiB");
    return midge_model_from_bytes(file.items, file.count, &excerpt->model, error);
}

void tflite_free_excerpt(const tflite_excerpt *excerpt) {
    midge_model_free(excerpt->model);
    free(excerpt->memory);
    free(excerpt->inputs);
    free(excerpt->outputs);
}
