#include "backends/cpu/links.h"

#include <string.h>

#include "ops/elementwise/unary.h"

midge_link *midge_link_for(midge_links *links, const midge_tensor *tensor) {
    for (uint32_t i = 0; i < links->count; i++) {
        if (links->items[i].output.index == tensor->index)
            return &links->items[i];
    }
    return NULL;
}

// Tables ------------------------------------------------------------------------------------------

// An 8-bit input as a function of the bytes of `source`, which is omitted for a constant.
typedef struct {
    midge_tensor source;
    uint8_t table[MIDGE_LOOKUP_BYTES];
} tabulated;

static void tabulate(midge_links *links, const midge_node *node, const midge_tensor *input,
                     tabulated *result) {
    const midge_link *maker = midge_link_for(links, input);
    if (maker && maker->map.function == MIDGE_MAP_LOOK_UP) {
        result->source = maker->inputs[0];
        memcpy(result->table, maker->table, sizeof result->table);
    } else if (input->bytes == 1 && input->data && midge_node_is_constant(node, input) &&
               !node->graph->tensors[input->index].is_transient) {
        result->source = (midge_tensor){.index = -1};
        memset(result->table, *(const uint8_t *)input->data, sizeof result->table);
    } else {
        result->source = *input;
        for (size_t i = 0; i < sizeof result->table; i++)
            result->table[i] = (uint8_t)i;
    }
}

// Any number of 8-bit maps of one tensor come down to one table, as x * logistic(x) does.
static void merge_tables(midge_links *links, midge_link *link) {
    const midge_map_function function = link->map.function;
    if (function < MIDGE_MAP_ADD_Q8 || function > MIDGE_MAP_LOOK_UP)
        return;
    tabulated a, b = {.source.index = -1};
    tabulate(links, link->node, &link->inputs[0], &a);
    if (function == MIDGE_MAP_LOOK_UP) {
        midge_unary_table(link->node, link->table);
        memcpy(b.table, link->table, sizeof b.table);
    } else {
        tabulate(links, link->node, &link->inputs[1], &b);
    }
    const midge_tensor source = a.source.index < 0 ? b.source : a.source;
    if (source.index < 0 || (b.source.index >= 0 && b.source.index != source.index))
        return;
    midge_cpu_kernels(link->node)
        ->arrays->maps[function](a.table, b.table, link->table, sizeof link->table,
                                 &link->map.numbers);
    link->map = (midge_map){MIDGE_MAP_LOOK_UP};
    link->inputs[0] = source;
    link->inputs[1] = (midge_tensor){.index = -1};
}

// Links -------------------------------------------------------------------------------------------

static bool reads(const midge_link *link, const midge_tensor *tensor) {
    return link->inputs[0].index == tensor->index || link->inputs[1].index == tensor->index;
}

static void rename_output(midge_links *links, midge_link *link, const midge_tensor *name) {
    for (uint32_t i = 0; i < links->count; i++) {
        for (size_t input = 0; input < 2; input++) {
            if (links->items[i].inputs[input].index == link->output.index)
                links->items[i].inputs[input] = *name;
        }
    }
    link->output = *name;
}

// Whether no node of the group but `reader` reads the link's output, and none after it does.
static bool is_only_for(midge_fused *fused, const midge_link *link, const midge_node *reader) {
    for (uint32_t i = 0; i < fused->count; i++) {
        const midge_vector inputs = fused->nodes[i].file.inputs;
        for (uint32_t input = 0; &fused->nodes[i] != reader && input < inputs.count; input++) {
            if (midge_vector_int32(inputs, input) == link->output.index)
                return false;
        }
    }
    return reader->graph->tensors[link->output.index].last_reader <= midge_last_node(fused)->index;
}

// A clamp is free for whatever clamps anyway.
static bool merge_clamp(midge_fused *fused, midge_links *links, const midge_link *link,
                        midge_range *head_range) {
    midge_link *maker = midge_link_for(links, &link->inputs[0]);
    if (link->map.function != MIDGE_MAP_CLAMP || !maker || !is_only_for(fused, maker, link->node) ||
        maker->node->index != (link->node - 1)->index)
        return false;
    const bool is_head = head_range && maker == links->items;
    if (!is_head && maker->map.function > MIDGE_MAP_CLAMP)
        return false;
    midge_range *range = is_head ? head_range : &maker->map.numbers.range;
    *range = (midge_range){midge_range_clamp(range->min, link->map.numbers.range),
                           midge_range_clamp(range->max, link->map.numbers.range)};
    maker->output = link->output;
    return true;
}

// Merging tables can leave links that nothing needs.
static void find_uses(midge_links *links, uint32_t last_node) {
    for (uint32_t i = links->count; i-- > 0;) {
        midge_link *link = &links->items[i];
        link->is_kept = i + 1 == links->count ||
                        link->node->graph->tensors[link->output.index].last_reader > last_node;
        for (uint32_t later = i + 1; later < links->count; later++) {
            const midge_link *reader = &links->items[later];
            if (midge_is_needed(reader) && reads(reader, &link->output))
                link->last_use = later;
        }
    }
}

void midge_link_maps(midge_fused *fused, uint32_t first, midge_range *head_range,
                     midge_links *links) {
    links->count = 0;
    for (uint32_t i = first; i < fused->count; i++) {
        midge_link *link = &links->items[links->count];
        *link =
            (midge_link){&fused->nodes[i], {MIDGE_MAP_FUNCTIONS}, {{.index = -1}, {.index = -1}}};
        link->output = midge_node_output(link->node, 0);
        if (head_range && i == first) {
            links->count++;
            continue;
        }
        link->inputs[0] = midge_node_input(link->node, 0);
        if (midge_is_renaming(link->node)) {
            rename_output(links, midge_link_for(links, &link->inputs[0]), &link->output);
            continue;
        }
        midge_map_of(link->node, &link->map);
        if (link->map.loop)
            link->inputs[1] = midge_node_input(link->node, 1);
        merge_tables(links, link);
        links->count += !merge_clamp(fused, links, link, head_range);
    }
    find_uses(links, midge_last_node(fused)->index);
}
