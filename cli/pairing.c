#include "pairing.h"

#include <stdlib.h>
#include <string.h>

#include "base/shape.h"

// A converter adds and removes these freely.
static bool is_conversion(const layer *row) {
    return row->is_folded || row->code == TFL_OP_QUANTIZE || row->code == TFL_OP_DEQUANTIZE;
}

static layer *list_layers(const cli_session *session) {
    layer *layers = allocate(layer_count(session), sizeof *layers);
    for (uint32_t node = 0; node < layer_count(session); node++)
        layers[node] = layer_at(session, node);
    return layers;
}

static bool are_alike(const layer *a, const layer *b, bool by_name) {
    return a->code == b->code && a->output.name && b->output.name &&
           midge_shape_equal(&a->output.shape, &b->output.shape) && !strcmp(a->name, b->name) &&
           (!by_name || !strcmp(a->output.name, b->output.name));
}

// Layers with the same operator and shape pair off in order. Those that also share a name go first.
int32_t *pairing_of_layers(const cli_session *first, const cli_session *second) {
    const uint32_t count = layer_count(first);
    const uint32_t other_count = layer_count(second);
    layer *own = list_layers(first);
    layer *other = list_layers(second);
    bool *is_taken = allocate(other_count, sizeof *is_taken);
    int32_t *partners = allocate(count, sizeof *partners);
    for (uint32_t i = 0; i < count; i++)
        partners[i] = -1;

    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count; i++) {
            for (uint32_t j = 0; partners[i] < 0 && !is_conversion(&own[i]) && j < other_count;
                 j++) {
                if (!is_taken[j] && !is_conversion(&other[j]) &&
                    are_alike(&own[i], &other[j], pass == 0)) {
                    partners[i] = (int32_t)j;
                    is_taken[j] = true;
                }
            }
        }
    }
    free(is_taken);
    free(other);
    free(own);
    return partners;
}

static bool are_namesakes(midge_tensor a, midge_tensor b) {
    return b.type != MIDGE_TYPE_NONE && a.shape.rank == b.shape.rank && !strcmp(a.name, b.name);
}

size_t pairing_of_port(port_getter *get, const cli_session *own, size_t position,
                       const cli_session *other) {
    const midge_tensor wanted = get(own->interpreter, position);
    if (are_namesakes(wanted, get(other->interpreter, position)))
        return position;
    for (size_t i = 0; get(other->interpreter, i).type != MIDGE_TYPE_NONE; i++) {
        if (are_namesakes(wanted, get(other->interpreter, i)))
            return i;
    }
    return position;
}
