#include "profile/operator_totals.h"

#include <stdlib.h>
#include <string.h>

#include "profile/layers.h"
#include "text.h"

// Reference code may take 100 times as long for an operation as a vector kernel does. So a small
// share of the operations can be a large share of the time.
#define COSTLY_SHARE_OF_TIME 0.05
#define COSTLY_SHARE_OF_OPERATIONS 0.001
enum { FEWEST_COSTLY_OPERATIONS = 1000 }; // Fewer take hardly longer than the call itself.

static int by_operator(const void *left, const void *right) {
    const operator_total *a = left;
    const operator_total *b = right;
    int order = strcmp(a->name, b->name);
    if (!order)
        order = strcmp(a->backend, b->backend);
    return order ? order : a->is_reference - b->is_reference;
}

static int costliest_first(const void *left, const void *right) {
    const double a = ((const operator_total *)left)->cost;
    const double b = ((const operator_total *)right)->cost;
    return a == b ? by_operator(left, right) : (a < b) - (a > b);
}

static bool is_large(const operator_total *row, bool is_timed) {
    return row->operations >= FEWEST_COSTLY_OPERATIONS &&
           row->share >= (is_timed ? COSTLY_SHARE_OF_TIME : COSTLY_SHARE_OF_OPERATIONS);
}

operator_totals total_operators(const cli_session *session, const profile *times) {
    const uint32_t count = layer_count(session);
    operator_total *rows = allocate(count, sizeof *rows);
    double whole_cost = 0;
    for (uint32_t node = 0; node < count; node++) {
        const layer row = layer_at(session, node);
        rows[node] =
            (operator_total){row.name, row.backend, row.is_reference, 1, row.macs, row.operations};
        rows[node].cost = times ? times->nodes[node].mean : row.operations;
        whole_cost += rows[node].cost;
    }
    qsort(rows, count, sizeof *rows, by_operator);

    operator_totals totals = {rows, 0, times != NULL};
    for (const operator_total *row = rows; row < rows + count; row++) {
        operator_total *last = totals.count ? &rows[totals.count - 1] : NULL;
        if (last && by_operator(last, row) == 0) {
            last->count++;
            last->macs += row->macs;
            last->operations += row->operations;
            last->cost += row->cost;
        } else {
            rows[totals.count++] = *row;
        }
    }
    for (operator_total *row = rows; row < rows + totals.count; row++) {
        row->share = whole_cost > 0 ? row->cost / whole_cost : 0;
        row->is_costly = row->is_reference && is_large(row, totals.is_timed);
    }
    qsort(rows, totals.count, sizeof *rows, costliest_first);
    return totals;
}

void costly_operators_print(const operator_totals *totals) {
    const char *heading =
        "\ncostly nodes that run as plain reference code, without a fast kernel\n";
    for (const operator_total *row = totals->rows; row < totals->rows + totals->count; row++) {
        if (!row->is_costly)
            continue;
        printf("%s  %6zu  ", heading, row->count);
        heading = "";
        text_print_padded(row->name, 28);
        printf("  %.1f%% of the %s\n", 100 * row->share, totals->is_timed ? "time" : "operations");
    }
}

json_t *costly_operators_json(const operator_totals *totals) {
    json_t *list = json_array();
    for (size_t i = 0; i < totals->count; i++) {
        const operator_total *row = &totals->rows[i];
        if (row->is_costly)
            json_array_append_new(list, json_pack("{s:o, s:o, s:I, s:f}", "operator",
                                                  json_from_text(row->name), "backend",
                                                  json_from_text(row->backend), "count",
                                                  (json_int_t)row->count, "share", row->share));
    }
    return list;
}
