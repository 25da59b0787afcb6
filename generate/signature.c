#include "signature.h"

#include <stdlib.h>
#include <string.h>

enum { NO_AXIS = MIDGE_MAX_RANK };

#define TYPE_BIT(type) (UINT32_C(1) << (type))
#define MASK_TYPES (TYPE_BIT(MIDGE_BOOL) | TYPE_BIT(MIDGE_FLOAT16) | TYPE_BIT(MIDGE_FLOAT32))

static const struct {
    const char *names[3];
    uint32_t types;
    int32_t
        token_axis; // The axis with an entry for each token. A negative one counts from the end.
} kinds[LM_INPUT_COUNT] = {
    [LM_TOKENS] = {{"tokens", "token_ids"}, TYPE_BIT(MIDGE_INT32), -1},
    [LM_EMBEDDINGS] = {{"embeddings"}, TYPE_BIT(MIDGE_FLOAT32), 1},
    [LM_PER_LAYER_EMBEDDINGS] = {{"per_layer_embeddings"}, TYPE_BIT(MIDGE_FLOAT32), 1},
    [LM_POSITIONS] = {{"input_pos", "positions"}, TYPE_BIT(MIDGE_INT32), -1},
    [LM_MASK] = {{"mask", "attn_mask"}, MASK_TYPES, -2},
    [LM_LOCAL_MASK] = {{"local_mask", "attn_mask_local", "local_attn_mask"}, MASK_TYPES, -2},
    [LM_RANGE] = {{"param_tensor"}, TYPE_BIT(MIDGE_INT32), NO_AXIS},
};

int64_t midge_lm_element_count(const midge_shape *shape) {
    int64_t count = 1;
    for (int32_t axis = 0; axis < shape->rank && count <= INT32_MAX; axis++)
        count *= shape->dims[axis] > 0 ? shape->dims[axis] : 0;
    return count;
}

typedef midge_tensor port_function(const midge_model *model, const char *key, size_t position);

static midge_status read_ports(const midge_model *model, const char *key, port_function *port,
                               lm_ports *ports, midge_error *error) {
    if (port(model, key, LM_MAX_PORTS).type != MIDGE_TYPE_NONE)
        return LM_UNSUPPORTED(error, "%.80s has more than %d inputs or outputs, which is the limit",
                              key, LM_MAX_PORTS);
    ports->tensors = malloc((LM_MAX_PORTS + 1) * sizeof *ports->tensors);
    if (!ports->tensors)
        return LM_NO_MEMORY(error);
    while ((ports->tensors[ports->count] = port(model, key, ports->count)).type != MIDGE_TYPE_NONE)
        ports->count++;
    return MIDGE_OK;
}

int32_t midge_lm_find_port(const lm_ports *ports, const char *name) {
    for (size_t position = 0; position < ports->count; position++) {
        if (!strcmp(ports->tensors[position].name, name))
            return (int32_t)position;
    }
    return MIDGE_NO_POSITION;
}

midge_tensor midge_lm_port_at(const lm_ports *ports, int32_t position) {
    return position < 0 ? (midge_tensor){.index = -1} : ports->tensors[position];
}

midge_tensor midge_lm_declared_input(const lm_signature *signature, lm_input input) {
    return midge_lm_port_at(&signature->in, signature->inputs[input]);
}

int32_t midge_lm_mask_width(const lm_signature *signature, lm_input mask) {
    const midge_shape shape = midge_lm_declared_input(signature, mask).shape;
    return shape.rank > 0 ? shape.dims[shape.rank - 1] : 0;
}

bool midge_lm_is_filled(const lm_signature *signature, size_t position) {
    for (size_t input = 0; input < LM_INPUT_COUNT; input++) {
        if (signature->inputs[input] == (int32_t)position)
            return true;
    }
    return false;
}

static int32_t token_axis_of(lm_input input, const midge_shape *shape) {
    const int32_t axis = kinds[input].token_axis;
    return axis < 0 ? axis + shape->rank : axis;
}

// It must have the signature's length on its token axis, and a batch of one before that.
static bool has_usable_shape(const lm_signature *signature, lm_input input, midge_shape shape) {
    const int64_t count = midge_lm_element_count(&shape);
    if (input == LM_RANGE)
        return count >= 3;
    const int32_t axis = token_axis_of(input, &shape);
    if (count == 0 || axis < 0 || axis >= shape.rank || shape.dims[axis] != signature->length)
        return false;
    shape.rank = axis;
    return midge_lm_element_count(&shape) == 1;
}

static midge_status check_input(const lm_signature *signature, lm_input input, midge_error *error) {
    const midge_tensor tensor = midge_lm_declared_input(signature, input);
    if (tensor.type == MIDGE_TYPE_NONE)
        return MIDGE_OK;
    if (!(kinds[input].types & TYPE_BIT(tensor.type)))
        return LM_UNSUPPORTED(error, "the input %s of %.80s has type %s, which is not supported",
                              tensor.name, signature->key, midge_type_name(tensor.type));
    if (!has_usable_shape(signature, input, tensor.shape))
        return LM_DAMAGED(error, "the input %s of %.80s has the wrong shape for %d tokens",
                          tensor.name, signature->key, (int)signature->length);
    return MIDGE_OK;
}

midge_status midge_lm_read_signature(const midge_model *model, const char *key,
                                     lm_signature *signature, midge_error *error) {
    *signature = (lm_signature){.key = key};
    LM_TRY(read_ports(model, key, midge_model_input, &signature->in, error));
    LM_TRY(read_ports(model, key, midge_model_output, &signature->out, error));
    signature->logits = midge_lm_find_port(&signature->out, "logits");
    for (size_t input = 0; input < LM_INPUT_COUNT; input++) {
        const char *const *names = kinds[input].names;
        int32_t *position = &signature->inputs[input];
        *position = MIDGE_NO_POSITION;
        for (size_t i = 0; i < LM_COUNT(kinds->names) && names[i] && *position < 0; i++)
            *position = midge_lm_find_port(&signature->in, names[i]);
    }
    if (signature->inputs[LM_POSITIONS] < 0)
        return LM_DAMAGED(error, "%.80s has no input named input_pos or positions", key);
    if (signature->inputs[LM_TOKENS] < 0 && signature->inputs[LM_EMBEDDINGS] < 0)
        return LM_DAMAGED(error, "%.80s has no input named tokens, token_ids or embeddings", key);
    const midge_shape positions = midge_lm_declared_input(signature, LM_POSITIONS).shape;
    signature->length = positions.rank > 0 ? positions.dims[positions.rank - 1] : 0;
    for (size_t input = 0; input < LM_INPUT_COUNT; input++)
        LM_TRY(check_input(signature, (lm_input)input, error));
    return MIDGE_OK;
}

void midge_lm_release_signature(lm_signature *signature) {
    free(signature->in.tensors);
    free(signature->out.tensors);
}

void midge_lm_input_shapes(const lm_signature *signature, int32_t length, midge_shape *shapes) {
    for (size_t i = 0; i < signature->in.count; i++)
        shapes[i] = signature->in.tensors[i].shape;
    for (size_t input = 0; input < LM_INPUT_COUNT; input++) {
        if (signature->inputs[input] >= 0 && kinds[input].token_axis != NO_AXIS) {
            midge_shape *shape = &shapes[signature->inputs[input]];
            shape->dims[token_axis_of((lm_input)input, shape)] = length;
        }
    }
}
