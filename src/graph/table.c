#include "graph/table.h"

#include <string.h>

static midge_type input_type(const midge_subgraph *file, const midge_file_node *node,
                             uint32_t position) {
    const int32_t index =
        position < node->inputs.count ? midge_vector_int32(node->inputs, position) : -1;
    return index < 0 ? MIDGE_TYPE_NONE : midge_file_tensor(file, index).type;
}

midge_signature midge_signature_of(const midge_subgraph *file, const midge_file_node *node) {
    return (midge_signature){
        .opcode = midge_file_opcode(file->file, node->opcode_index),
        .type = input_type(file, node, 0),
        .weight_type = input_type(file, node, 1),
    };
}

// A missing input fits any row, so that preparing can report it for what it is.
static bool fits(midge_type type, midge_type_set set) {
    return !set || type == MIDGE_TYPE_NONE || midge_type_in(type, set);
}

uint32_t midge_find_row(const midge_settings *settings, const midge_signature *signature,
                        uint32_t first) {
    for (uint32_t i = first; i < settings->operator_count; i++) {
        const midge_operator *row = settings->operators[i];
        if (row->def->code == signature->opcode.builtin && fits(signature->type, row->types) &&
            fits(signature->weight_type, row->weight_types))
            return i;
    }
    return settings->operator_count;
}

static bool has_row(const midge_settings *settings, const midge_signature *signature) {
    return midge_find_row(settings, signature, 0) < settings->operator_count;
}

// Drops the types that are not why a signature has no row.
static midge_signature what_is_missing(const midge_settings *settings, midge_signature signature) {
    const midge_signature untyped = {.opcode = signature.opcode};
    if (!has_row(settings, &untyped))
        return untyped;
    const midge_signature unweighted = {.opcode = signature.opcode, .type = signature.type};
    return has_row(settings, &unweighted) ? signature : unweighted;
}

static bool same_signature(const midge_signature *a, const midge_signature *b) {
    return a->opcode.builtin == b->opcode.builtin && a->type == b->type &&
           a->weight_type == b->weight_type &&
           (a->opcode.builtin != TFL_OP_CUSTOM ||
            !strcmp(a->opcode.custom_name, b->opcode.custom_name));
}

static void name_missing(midge_error *error, const midge_signature *missing) {
#ifndef MIDGE_NO_MESSAGES
    if (!midge_opcode_name(missing->opcode)) {
        midge_error_append(error, "the unknown builtin %d", (int)missing->opcode.builtin);
        return;
    }
#endif
    midge_error_append(error, "%.*s%s", 80, midge_opcode_name(missing->opcode),
                       missing->opcode.builtin == TFL_OP_CUSTOM ? " (custom)" : "");
    if (missing->type)
        midge_error_append(error, " for %s", midge_type_name(missing->type));
    if (missing->weight_type)
        midge_error_append(error, " with %s weights", midge_type_name(missing->weight_type));
}

midge_status midge_check_operators(const midge_graph *graph) {
    midge_signature named[32]; // About as many as fit in the message.
    size_t count = 0;
    for (uint32_t index = 0; index < graph->file.nodes.count; index++) {
        const midge_file_node node = midge_file_node_at(&graph->file, index);
        const midge_signature signature = midge_signature_of(&graph->file, &node);
        if (has_row(graph->settings, &signature))
            continue;

        const midge_signature missing = what_is_missing(graph->settings, signature);
        size_t seen = 0;
        while (seen < count && !same_signature(&named[seen], &missing))
            seen++;
        if (seen < count)
            continue;
        if (count == MIDGE_COUNT(named)) {
            midge_error_append(graph->error, ", and more");
            break;
        }
        if (count == 0 && graph->error) {
            midge_error_start(graph->error, MIDGE_ERROR_UNSUPPORTED);
            graph->error->node = (int32_t)index;
        }
        midge_error_append(graph->error, "%s", count ? ", " : "missing operators: ");
        name_missing(graph->error, &missing);
        named[count++] = missing;
    }
    return count ? MIDGE_ERROR_UNSUPPORTED : MIDGE_OK;
}
