#include "labels/label_tree.h"

#include <stdio.h>
#include <string.h>

#include "labels/label_table.h"

typedef enum { INDEX_TO_NAME, NAME_TO_INDEX, EITHER_WAY } map_direction;

typedef struct {
    const char *key;
    map_direction direction;
} label_key;

// Ultralytics writes "names", Hugging Face "id2label" and "label2id", and COCO "categories".
static const label_key label_keys[] = {
    {"names", INDEX_TO_NAME},    {"id2label", INDEX_TO_NAME}, {"class_names", EITHER_WAY},
    {"label_names", EITHER_WAY}, {"labels", EITHER_WAY},      {"classes", EITHER_WAY},
    {"categories", EITHER_WAY},  {"label2id", NAME_TO_INDEX},
};

static json_t *find_under(json_t *root, const label_key *place) {
    json_t *value = json_object_get(root, place->key);
    return json_is_array(value) || json_is_object(value) ? value : NULL;
}

bool label_tree_has_key(json_t *root) {
    for (size_t i = 0; i < MIDGE_COUNT(label_keys); i++) {
        if (find_under(root, &label_keys[i]))
            return true;
    }
    return false;
}

// Values ------------------------------------------------------------------------------------------

typedef struct {
    char digits[24];
} number_text;

// The text of a string or an integer, or NULL.
static const char *text_of(const json_t *value, number_text *room) {
    if (!json_is_integer(value))
        return json_string_value(value);
    snprintf(room->digits, sizeof room->digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return room->digits;
}

static size_t index_in(const json_t *value) {
    number_text room;
    const char *text = text_of(value, &room);
    return text ? label_index(span_trim(span_of(text))) : NO_INDEX;
}

static bool is_wordnet_id(const char *text) {
    return text && text[0] == 'n' && strspn(text + 1, "0123456789") == 8 && !text[9];
}

// A name is text, or is in ["n01440764", "tench"] or {"name": "tench"}.
static json_t *unwrap_name(json_t *value) {
    if (json_array_size(value) == 2 && is_wordnet_id(json_string_value(json_array_get(value, 0))))
        return json_array_get(value, 1);
    json_t *best = value;
    size_t best_rank = 0;
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member) {
        const size_t rank = label_heading_rank(span_of(key));
        if (rank > best_rank) {
            best = member;
            best_rank = rank;
        }
    }
    return best;
}

static cli_status place(label_list *labels, size_t index, json_t *value) {
    number_text room;
    const char *name = json_is_null(value) ? "" : text_of(unwrap_name(value), &room);
    if (!name)
        return fail("%s: the name for index %zu is not text", labels->source, index);
    return label_list_place(labels, index, span_copy(span_trim(span_of(name))));
}

// Lists and maps ----------------------------------------------------------------------------------

// [{"id": 1, "name": "cat"}, ...] is a table, with the first object's keys as its header.
static cli_status read_records(json_t *records, label_list *labels) {
    const char *keys[MAX_LABEL_COLUMNS];
    size_t width = 0;
    text_table table = {','};
    const char *key;
    json_t *member;
    json_object_foreach(json_array_get(records, 0), key, member) {
        if (width < MAX_LABEL_COLUMNS)
            table_add_cell(&table, span_of(keys[width++] = key));
    }
    for (size_t i = 0; i < json_array_size(records); i++) {
        table_end_row(&table);
        table.line++;
        for (size_t column = 0; column < width; column++) {
            number_text room;
            const char *text =
                text_of(json_object_get(json_array_get(records, i), keys[column]), &room);
            table_add_cell(&table, span_of(text ? text : ""));
        }
    }
    table_end_row(&table);
    const cli_status status = label_table_read(&table, true, labels);
    table_free(&table);
    return status;
}

static cli_status read_list(json_t *list, label_list *labels) {
    if (json_object_size(json_array_get(list, 0)) > 1)
        return read_records(list, labels);
    for (size_t i = 0; i < json_array_size(list); i++)
        CLI_TRY(place(labels, i, json_array_get(list, i)));
    return CLI_OK;
}

static cli_status read_map(json_t *map, map_direction direction, label_list *labels) {
    const char *odd_key = NULL; // One that is not an index.
    bool has_index_values = true;
    bool is_reversible = true;
    const char *key;
    json_t *value;
    json_object_foreach(map, key, value) {
        const size_t index = label_index(span_trim(span_of(key)));
        odd_key = index == NO_INDEX && !odd_key ? key : odd_key;
        has_index_values &= index_in(value) != NO_INDEX;
        is_reversible &= index == index_in(value) || !json_is_integer(value);
    }
    if (odd_key && !has_index_values)
        return fail("%s: the key \"%.64s\" is not an index: labels are a list, or a map between "
                    "indices and names, alone or under a key such as \"names\"",
                    labels->source, odd_key);
    if (!odd_key && has_index_values && !is_reversible && direction == EITHER_WAY)
        return fail("%s: the keys and the values are all numbers, so it is unclear which are the "
                    "names: put the map under \"id2label\" or \"label2id\"",
                    labels->source);

    const bool has_name_keys = odd_key || (has_index_values && direction == NAME_TO_INDEX);
    json_object_foreach(map, key, value) {
        const span text = span_trim(span_of(key));
        CLI_TRY(has_name_keys ? label_list_place(labels, index_in(value), span_copy(text))
                              : place(labels, label_index(text), value));
    }
    return label_list_start_at_zero(labels);
}

cli_status label_tree_read(json_t *root, label_list *labels) {
    const label_key *chosen = NULL;
    for (const label_key *next = label_keys; next < label_keys + MIDGE_COUNT(label_keys); next++) {
        if (!find_under(root, next))
            continue;
        // "label2id" only repeats "id2label" the other way round.
        if (chosen && next->direction != NAME_TO_INDEX &&
            !json_equal(find_under(root, chosen), find_under(root, next)))
            return fail("%s: the labels could be those under \"%s\" or under \"%s\": remove one",
                        labels->source, chosen->key, next->key);
        chosen = chosen ? chosen : next;
    }
    json_t *found = chosen ? find_under(root, chosen) : root;
    if (json_is_object(found))
        return read_map(found, chosen ? chosen->direction : EITHER_WAY, labels);
    return read_list(found, labels);
}
