#include "compare/pairing.h"

#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "profile/layers.h"

// A layer, input or output to be paired. Two match if all their fields but `position` are equal.
typedef struct {
    uint32_t position;
    const char *operator_name;
    midge_shape shape;
    const char *name;
} candidate;

typedef struct {
    candidate *items;
    size_t count;
} candidate_list;

static int compare_traits(const candidate *a, const candidate *b) {
    int order = a->shape.rank - b->shape.rank;
    if (!order)
        order = memcmp(a->shape.dims, b->shape.dims, (size_t)a->shape.rank * sizeof(int32_t));
    if (!order)
        order = strcmp(a->operator_name, b->operator_name);
    return order ? order : strcmp(a->name, b->name);
}

static int by_traits_then_position(const void *left, const void *right) {
    const candidate *a = left;
    const candidate *b = right;
    const int order = compare_traits(a, b);
    return order ? order : MIDGE_COMPARE(a->position, b->position);
}

// Pairs matching candidates in order of position, and leaves only the unpaired ones in the lists.
static void pair_off(candidate_list *own, candidate_list *other, int32_t *partners) {
    qsort(own->items, own->count, sizeof(candidate), by_traits_then_position);
    qsort(other->items, other->count, sizeof(candidate), by_traits_then_position);
    const candidate *a = own->items, *own_end = a + own->count;
    const candidate *b = other->items, *other_end = b + other->count;
    own->count = other->count = 0;
    while (a < own_end || b < other_end) {
        const int order = a == own_end ? 1 : b == other_end ? -1 : compare_traits(a, b);
        if (order < 0)
            own->items[own->count++] = *a++;
        else if (order > 0)
            other->items[other->count++] = *b++;
        else
            partners[a++->position] = (int32_t)b++->position;
    }
}

// Layers ------------------------------------------------------------------------------------------

// A converter adds and removes such nodes freely, so they are not paired.
static bool is_conversion(const layer *row) {
    return row->is_folded || row->code == TFL_OP_QUANTIZE || row->code == TFL_OP_DEQUANTIZE;
}

static candidate_list list_layers(const cli_session *session) {
    candidate_list list = {allocate(layer_count(session), sizeof(candidate)), 0};
    for (uint32_t node = 0; node < layer_count(session); node++) {
        const layer row = layer_at(session, node);
        if (row.output.type != MIDGE_TYPE_NONE && !is_conversion(&row))
            list.items[list.count++] =
                (candidate){node, row.name, row.output.shape, row.output.name};
    }
    return list;
}

static void forget_names(const candidate_list *list) {
    for (size_t i = 0; i < list->count; i++)
        list->items[i].name = "";
}

int32_t *pairing_of_layers(const cli_session *own, const cli_session *other) {
    int32_t *partners = allocate(layer_count(own), sizeof *partners);
    for (uint32_t node = 0; node < layer_count(own); node++)
        partners[node] = -1;
    candidate_list own_layers = list_layers(own);
    candidate_list other_layers = list_layers(other);
    pair_off(&own_layers, &other_layers, partners);
    forget_names(&own_layers);
    forget_names(&other_layers);
    pair_off(&own_layers, &other_layers, partners);
    free(own_layers.items);
    free(other_layers.items);
    return partners;
}

// Inputs and outputs ------------------------------------------------------------------------------

typedef midge_tensor port_getter(const cli_session *session, uint32_t position);

static candidate_list list_ports(const cli_session *session, port_getter *get, uint32_t count) {
    const candidate_list list = {allocate(count, sizeof(candidate)), count};
    for (uint32_t i = 0; i < count; i++) {
        const midge_tensor port = get(session, i);
        list.items[i] = (candidate){i, "", {port.shape.rank}, port.name};
    }
    return list;
}

static int32_t *pair_ports(const cli_session *own, const cli_session *other, port_getter *get,
                           uint32_t count) {
    int32_t *partners = allocate(count, sizeof *partners);
    for (uint32_t i = 0; i < count; i++)
        partners[i] = (int32_t)i;
    candidate_list own_ports = list_ports(own, get, count);
    candidate_list other_ports = list_ports(other, get, count);
    pair_off(&own_ports, &other_ports, partners);
    free(own_ports.items);
    free(other_ports.items);
    return partners;
}

static midge_tensor declared_input(const cli_session *session, uint32_t position) {
    return session->ports[position].tensor;
}

static midge_tensor computed_output(const cli_session *session, uint32_t position) {
    return midge_output(session->interpreter, position);
}

int32_t *pairing_of_inputs(const cli_session *own, const cli_session *other) {
    return pair_ports(own, other, declared_input, own->input_count);
}

int32_t *pairing_of_outputs(const cli_session *own, const cli_session *other) {
    return pair_ports(own, other, computed_output, own->entry.outputs.count);
}
