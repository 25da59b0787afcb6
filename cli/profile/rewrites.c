#include "profile/rewrites.h"

#include <stdio.h>

json_t *rewrites_json(const midge_interpreter *interpreter, uint32_t node_count) {
    json_t *passes = json_object();
    for (int32_t node = 0; node < (int32_t)node_count; node++) {
        const char *pass = midge_rewritten_by(interpreter, node);
        if (!pass)
            continue;
        if (!json_object_get(passes, pass))
            json_object_set_new(passes, pass, json_array());
        json_array_append_new(json_object_get(passes, pass), json_integer(node));
    }
    return passes;
}

static json_int_t number_at(const json_t *numbers, size_t position) {
    return json_integer_value(json_array_get(numbers, position));
}

// Such as ": 3, 7-12".
static void print_ranges(const json_t *numbers) {
    for (size_t first = 0, last = 0; first < json_array_size(numbers); first = ++last) {
        while (last + 1 < json_array_size(numbers) &&
               number_at(numbers, last + 1) == number_at(numbers, last) + 1)
            last++;
        printf("%s %lld", first ? "," : ":", number_at(numbers, first));
        if (last > first)
            printf("-%lld", number_at(numbers, last));
    }
}

void rewrites_print(const midge_interpreter *interpreter, uint32_t node_count, bool lists_nodes) {
    json_t *passes = rewrites_json(interpreter, node_count);
    if (json_object_size(passes) || lists_nodes)
        printf("\nrewritten nodes, by pass\n%s", json_object_size(passes) ? "" : "  none\n");
    const char *pass;
    json_t *nodes;
    json_object_foreach(passes, pass, nodes) {
        printf("  %6zu  %s", json_array_size(nodes), pass);
        if (lists_nodes)
            print_ranges(nodes);
        putchar('\n');
    }
    json_decref(passes);
}
