// Running one operator, and comparing a back end with the reference.

#include <math.h>

#include "base/error.h"
#include "midge/testing.h"
#include "numeric/real.h"
#include "runtime/core/settings.h"
#include "testing/values.h"

// One operator ------------------------------------------------------------------------------------

enum { MOST_INPUTS = 32 };

midge_status midge_test_operator(const midge_test_node *node, const midge_test_tensor *tensors,
                                 size_t tensor_count, const midge_options *options, void *memory,
                                 size_t size, midge_interpreter **interpreter, midge_error *error) {
    if (interpreter)
        *interpreter = NULL;
    if (!node || (!tensors && tensor_count) || !interpreter)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT,
                          "the node, the tensors or the result is NULL");
    if (node->inputs.count > MOST_INPUTS)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the node has more than %d inputs",
                          MOST_INPUTS);
    midge_builder *builder = midge_builder_start(memory, size);
    for (size_t i = 0; i < tensor_count; i++)
        midge_builder_tensor(builder, &tensors[i]);
    midge_builder_node(builder, node);
    int32_t inputs[MOST_INPUTS];
    size_t input_count = 0;
    for (size_t i = 0; tensors && node->inputs.items && i < node->inputs.count; i++) {
        const size_t number = (size_t)node->inputs.items[i];
        if (number < tensor_count && !tensors[number].is_constant && !tensors[number].is_variable)
            inputs[input_count++] = (int32_t)number;
    }
    midge_builder_end_subgraph(builder, (midge_test_list){inputs, input_count}, node->outputs);
    midge_string file;
    MIDGE_TRY(midge_builder_finish(builder, &file, error));

    // The file lies at the end of `memory`, so the interpreter can have everything before it.
    const size_t room = (size_t)(file.bytes - (const char *)memory);
    MIDGE_TRY(midge_interpreter_create_in(memory, room, file.bytes, file.size, options, interpreter,
                                          error));
    for (size_t i = 0; i < input_count; i++) {
        const midge_tensor input = midge_input(*interpreter, i);
        if (tensors[inputs[i]].values)
            midge_test_write(&input, tensors[inputs[i]].values);
    }
    return MIDGE_OK;
}

// Comparing ---------------------------------------------------------------------------------------

// Integers wider than 16 bits get zeros: they may be indices, and only 0 is sure to be valid.
static void fill_with_noise(const midge_tensor *tensor, uint32_t seed) {
    const bool is_real = midge_type_in(tensor->type, MIDGE_SET_REAL);
    const bool is_index = !is_real && midge_type_bits(tensor->type) > 16;
    for (size_t i = 0; i < midge_number_count(tensor); i++) {
        seed = seed * 1664525 + 1013904223;
        if (is_real)
            midge_store_real(tensor->type, tensor->data, i, (double)(seed >> 16) / 16384 - 2);
        else
            midge_store_integer(tensor->type, tensor->data, i,
                                is_index ? 0 : seed >> (tensor->type == MIDGE_BOOL ? 31 : 16));
    }
}

static midge_status compare_outputs(const midge_interpreter *tested,
                                    const midge_interpreter *reference, double tolerance,
                                    midge_error *error) {
    for (size_t position = 0; position < midge_output_count(tested); position++) {
        const midge_tensor found = midge_output(tested, position),
                           wanted = midge_output(reference, position);
        const bool is_real = midge_type_in(found.type, MIDGE_SET_REAL);
        if (found.bytes != wanted.bytes || !midge_is_number(found.type))
            return midge_fail(error, MIDGE_ERROR_MODEL,
                              "output %zu has another size, or a type that cannot be compared",
                              position);
        for (size_t i = 0; i < midge_number_count(&found); i++) {
            const double a = midge_load_as_double(found.type, found.data, i),
                         b = midge_load_as_double(wanted.type, wanted.data, i);
            const bool agrees = is_real ? a == b || fabs(a - b) <= tolerance * (1 + fabs(b)) ||
                                              (isnan(a) && isnan(b))
                                        : midge_load_integer(found.type, found.data, i) ==
                                              midge_load_integer(wanted.type, wanted.data, i);
            if (!agrees)
                return midge_fail(error, MIDGE_ERROR_MODEL,
                                  "element %zu of output %zu differs from the reference", i,
                                  position);
        }
    }
    return MIDGE_OK;
}

static midge_status compare_runs(midge_interpreter *const nets[2], double tolerance,
                                 midge_error *error) {
    enum { RUNS = 4 };
    for (uint32_t run = 0; run < RUNS; run++) {
        for (size_t side = 0; side < 2; side++) {
            for (size_t i = 0; i < midge_input_count(nets[side]); i++) {
                const midge_tensor input = midge_input(nets[side], i);
                fill_with_noise(&input, (uint32_t)i * RUNS + run);
            }
            MIDGE_TRY(midge_invoke(nets[side], error));
        }
        MIDGE_TRY(compare_outputs(nets[0], nets[1], tolerance, error));
    }
    return MIDGE_OK;
}

static void keep_warning(void *warning, const char *message) {
    (void)midge_fail(warning, MIDGE_ERROR_MODEL, "%s", message);
}

midge_status midge_test_against_reference(midge_string file, const midge_options *options,
                                          float tolerance, void *memory, size_t size,
                                          midge_error *error) {
    if (!memory)
        return midge_fail(error, MIDGE_ERROR_ARGUMENT, "the memory is NULL");
    midge_options sides[2];
    midge_error warning = {MIDGE_OK};
    MIDGE_TRY(midge_copy_options(options, &sides[0], error));
    sides[0].warn = keep_warning;
    sides[0].warn_user = &warning;
    sides[1] = sides[0];
    sides[1].backends = "reference";
    sides[1].plugins = NULL;

    midge_interpreter *nets[2] = {NULL, NULL};
    midge_status status = MIDGE_OK;
    for (size_t side = 0; side < 2 && status == MIDGE_OK; side++)
        status =
            midge_interpreter_create_in((uint8_t *)memory + side * (size / 2), size / 2, file.bytes,
                                        file.size, &sides[side], &nets[side], error);
    if (status == MIDGE_OK && warning.status != MIDGE_OK)
        status = midge_fail(error, MIDGE_ERROR_MODEL, "%s", warning.message);
    if (status == MIDGE_OK)
        status = compare_runs(nets, (double)tolerance, error);
    midge_interpreter_free(nets[0]);
    midge_interpreter_free(nets[1]);
    return status;
}
