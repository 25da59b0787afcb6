#include "graph/table.h"

#include <string.h>

#include "base/text.h"
#include "graph/in_float32.h"
#include "midge/custom.h"

static midge_type input_type(const midge_subgraph *file, const midge_file_node *node,
                             uint32_t position) {
    const int32_t index =
        position < node->inputs.count ? midge_vector_int32(node->inputs, position) : -1;
    return index < 0 ? MIDGE_TYPE_NONE : midge_file_type(file, index);
}

midge_operator_key midge_operator_key_of(const midge_subgraph *file, const midge_file_node *node,
                                         const midge_op_def *def) {
    return (midge_operator_key){
        .opcode = midge_file_opcode(file->file, node->opcode_index),
        .type = input_type(file, node, def->data_input),
        .weight_type = input_type(file, node, def->weights_input ? def->weights_input : 1),
    };
}

// A missing input matches any registration, so that the error is about the missing input and not
// about a missing operator.
static bool fits(midge_type type, midge_type_set set) {
    return !set || type == MIDGE_TYPE_NONE || midge_type_in(type, set);
}

static bool same_opcode(midge_opcode a, midge_opcode b) {
    return a.builtin == b.builtin &&
           (a.builtin != TFL_OP_CUSTOM || midge_same_text(a.custom_name, b.custom_name));
}

uint32_t midge_registration_with_code(const midge_settings *settings, int32_t code) {
    const midge_operator *const *registrations = settings->operators;
    uint32_t i = 0;
    while (i < settings->operator_count &&
           !(registrations[i]->def && registrations[i]->def->code == code))
        i++;
    return i;
}

int32_t midge_find_custom_operator(const midge_settings *settings, midge_opcode opcode) {
    const midge_custom_operator *const *list = settings->custom_operators;
    const char *name = list ? settings->name_of(opcode) : NULL;
    for (int32_t i = 0; name && list[i]; i++) {
        if (midge_same_text(list[i]->name, name))
            return i;
    }
    return -1;
}

uint32_t midge_find_registration(const midge_settings *settings, const midge_operator_key *key,
                                 uint32_t first) {
    if (midge_find_custom_operator(settings, key->opcode) >= 0) {
        const uint32_t registration = midge_registration_with_code(settings, MIDGE_CODE_CALLERS);
        return registration >= first ? registration : settings->operator_count;
    }
    for (uint32_t i = first; i < settings->operator_count; i++) {
        const midge_operator *registration = settings->operators[i];
        const midge_op_def *def = registration->def;
        if (def && def->code == key->opcode.builtin && def->code >= 0 &&
            same_opcode((midge_opcode){def->code, def->custom_name}, key->opcode) &&
            fits(key->type, registration->types) &&
            fits(key->weight_type, registration->weight_types))
            return i;
    }
    return settings->operator_count;
}

uint32_t midge_first_registration(const midge_settings *settings, const midge_subgraph *file,
                                  const midge_file_node *node) {
    const midge_operator_key untyped = {.opcode =
                                            midge_file_opcode(file->file, node->opcode_index)};
    const uint32_t first = midge_find_registration(settings, &untyped, 0);
    if (first == settings->operator_count)
        return first;
    const midge_operator_key key =
        midge_operator_key_of(file, node, settings->operators[first]->def);
    const uint32_t registration = midge_find_registration(settings, &key, first);
    return MIDGE_HOSTED && registration == settings->operator_count
               ? midge_find_float32_registration(settings, key)
               : registration;
}

// The key to report for a node that has no registration. It leaves out the types that are not the
// reason for the mismatch.
static midge_operator_key what_is_missing(const midge_settings *settings,
                                          const midge_subgraph *file, const midge_file_node *node) {
    const midge_operator_key untyped = {.opcode =
                                            midge_file_opcode(file->file, node->opcode_index)};
    const uint32_t first = midge_find_registration(settings, &untyped, 0);
    if (first == settings->operator_count)
        return untyped;
    const midge_operator_key key =
        midge_operator_key_of(file, node, settings->operators[first]->def);
    const midge_operator_key unweighted = {.opcode = key.opcode, .type = key.type};
    return midge_find_registration(settings, &unweighted, first) < settings->operator_count
               ? key
               : unweighted;
}

static bool same_operator_key(const midge_operator_key *a, const midge_operator_key *b) {
    return same_opcode(a->opcode, b->opcode) && a->type == b->type &&
           a->weight_type == b->weight_type;
}

static void name_missing(midge_error *error, const midge_operator_key *missing) {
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

#define NOT_QUEUED UINT32_MAX

enum { MOST_NAMED = 32 }; // About as many missing operators as fit in a message.

typedef struct {
    const midge_graph *graph;
    midge_operator_key *named; // MOST_NAMED of them, or NULL if missing operators are only counted.
    size_t count;              // With `named`, it exceeds MOST_NAMED by 1 if even more are missing.

    // A queue of the subgraphs that the graph may call: next[i] is the subgraph after subgraph i.
    uint32_t *next; // NULL if called subgraphs are not being checked.
    uint32_t last;
} table_survey;

static MIDGE_OWN_FRAME void note_missing(table_survey *found, const midge_subgraph *file,
                                         const midge_file_node *node) {
    const midge_operator_key missing = what_is_missing(found->graph->settings, file, node);
    midge_error *error = found->graph->error;
    for (size_t i = 0; i < found->count; i++) {
        if (i == MOST_NAMED || same_operator_key(&found->named[i], &missing))
            return;
    }
    if (found->count == MOST_NAMED) {
        midge_error_append(error, ", and more");
    } else {
        midge_error_append(error, "%s", found->count ? ", " : "missing operators: ");
        name_missing(error, &missing);
        found->named[found->count] = missing;
    }
    found->count++;
}

static MIDGE_OWN_FRAME void queue_callees(table_survey *found, const midge_file_node *node) {
    const midge_file file = found->graph->file.file;
    const midge_callees callees = midge_file_callees(file, node);
    for (uint32_t i = 0; i < callees.count; i++) {
        const uint32_t callee = (uint32_t)midge_callees_at(&callees, i);
        if (callee < midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count &&
            found->next[callee] == NOT_QUEUED && callee != found->last)
            found->last = found->next[found->last] = callee;
    }
}

static void note_missing_in(table_survey *found, const midge_subgraph *file) {
    const midge_graph *graph = found->graph;
    for (uint32_t index = 0; index < file->nodes.count; index++) {
        const midge_file_node node = midge_file_node_at(file, index);
        if (found->next)
            queue_callees(found, &node);
        uint8_t backend;
        if (midge_first_registration(graph->settings, file, &node) <
                graph->settings->operator_count ||
            (file->index == graph->file.index && midge_is_claimed(graph, index, &backend)))
            continue;
        if (!found->named) {
            found->count++;
            continue;
        }
        if (found->count == 0 && graph->error) {
            midge_error_start(graph->error, MIDGE_ERROR_UNSUPPORTED);
            graph->error->node = file->index == graph->file.index ? (int32_t)index : -1;
        }
        note_missing(found, file, &node);
    }
}

static midge_status survey_operators(const midge_graph *graph, midge_operator_key *named,
                                     size_t *missing) {
    const midge_file file = graph->file.file;
    const uint32_t subgraphs = midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count;
    const size_t mark = graph->memory->used[MIDGE_TEMPORARY];
    table_survey found = {.graph = graph, .named = named, .last = graph->file.index};
    if (subgraphs > 1 && !graph->caller) {
        found.next = midge_allocate(graph->memory, MIDGE_TEMPORARY, subgraphs, sizeof *found.next);
        if (!found.next)
            return MIDGE_ERROR_MEMORY;
        memset(found.next, 0xFF, subgraphs * sizeof *found.next);
    }
    for (uint32_t i = found.last; i != NOT_QUEUED; i = found.next ? found.next[i] : NOT_QUEUED) {
        const midge_subgraph subgraph = midge_file_subgraph(file, i);
        note_missing_in(&found, &subgraph);
        if (i > 0 && !graph->caller && !found.count)
            MIDGE_TRY(midge_file_check_shapes(&subgraph, graph->error));
    }
    midge_memory_rewind(graph->memory, MIDGE_TEMPORARY, mark);
    *missing = found.count;
    return MIDGE_OK;
}

static MIDGE_OWN_FRAME midge_status name_missing_operators(const midge_graph *graph) {
    midge_operator_key named[MOST_NAMED];
    size_t missing;
    MIDGE_TRY(survey_operators(graph, named, &missing));
    return missing ? MIDGE_ERROR_UNSUPPORTED : MIDGE_OK;
}

midge_status midge_check_operators(const midge_graph *graph) {
    size_t missing;
    MIDGE_TRY(survey_operators(graph, NULL, &missing));
    return missing ? name_missing_operators(graph) : MIDGE_OK;
}
