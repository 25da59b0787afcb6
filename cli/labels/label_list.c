#include "labels/label_list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_INDEX_DIGITS = 6, MAX_WORD = 24 };

void label_list_append(label_list *labels, char *name) {
    labels->names = (char **)make_room((void *)labels->names, labels->count, sizeof *labels->names);
    labels->names[labels->count++] = name;
}

cli_status label_list_place(label_list *labels, size_t index, char *name) {
    while (labels->count <= index)
        label_list_append(labels, NULL);
    char *earlier = labels->names[index];
    labels->names[index] = name;
    const cli_status status = earlier && strcmp(earlier, name) != 0
                                  ? fail("%s: both \"%.64s\" and \"%.64s\" have the index %zu",
                                         labels->source, earlier, name, index)
                                  : CLI_OK;
    free(earlier);
    return status;
}

cli_status label_list_start_at_zero(label_list *labels) {
    size_t lowest = 0;
    while (lowest < labels->count && !labels->names[lowest])
        lowest++;
    if (lowest > 1)
        return fail("%s: the lowest index is %zu, so it is unclear which name is class 0: number "
                    "the names from 0",
                    labels->source, lowest);
    if (lowest == 1) {
        memmove((void *)labels->names, (void *)(labels->names + 1),
                --labels->count * sizeof *labels->names);
        label_list_doubt(labels, DOUBT_FROM_ONE, 0);
    }
    return CLI_OK;
}

void label_list_doubt(label_list *labels, label_doubt doubt, size_t line) {
    if (labels->doubt == DOUBT_NONE) {
        labels->doubt = doubt;
        labels->doubt_line = line;
    }
}

void label_list_free(label_list *labels) {
    for (size_t i = 0; i < labels->count; i++)
        free(labels->names[i]);
    free((void *)labels->names);
    *labels = (label_list){0};
}

// Indices -----------------------------------------------------------------------------------------

size_t label_index(span text) {
    const size_t digits = span_count_leading(text, "0123456789");
    const span rest = span_after(text, digits);
    const bool is_whole =
        rest.length == 0 || (rest.length > 1 && rest.length < 4 && span_count_leading(rest, ".,") &&
                             span_count_leading(span_after(rest, 1), "0") == rest.length - 1);
    if (digits == 0 || digits > MAX_INDEX_DIGITS || !is_whole)
        return NO_INDEX;
    size_t index = 0;
    for (size_t i = 0; i < digits; i++)
        index = 10 * index + (size_t)(text.text[i] - '0');
    return index;
}

numbering numbering_of(const size_t *values, size_t count) {
    numbering found = {.lowest = NO_INDEX, .is_in_order = true};
    size_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i] == NO_INDEX)
            continue;
        found.count++;
        found.lowest = MIDGE_MIN(found.lowest, values[i]);
        highest = MIDGE_MAX(highest, values[i]);
    }
    bool *is_seen = allocate(highest + 1, sizeof *is_seen);
    for (size_t i = 0; i < count; i++) {
        if (values[i] == NO_INDEX)
            continue;
        found.repeats += is_seen[values[i]];
        found.is_in_order &= values[i] == i + found.lowest;
        is_seen[values[i]] = true;
    }
    free(is_seen);
    found.has_gaps = found.count && highest - found.lowest >= found.count;
    found.is_dense = found.lowest <= 1 && highest < 2 * found.count;
    return found;
}

// Words -------------------------------------------------------------------------------------------

// One more than the text's position among `words`, or 0. Case and punctuation do not count, so
// that "Class ID" is "classid".
static size_t find_word(span text, const char *const *words, size_t count) {
    char word[MAX_WORD + 1] = "";
    if (text.length > MAX_WORD)
        return 0;
    for (size_t from = 0, to = 0; from < text.length; from++) {
        if (!strchr(" _-.:\"'", text.text[from]))
            word[to++] = (char)tolower((unsigned char)text.text[from]);
    }
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(word, words[i]))
            return i + 1;
    }
    return 0;
}

size_t label_heading_rank(span text) {
    static const char *const words[] = {
        "categories", "category",   "classes",   "class",        "labels",
        "label",      "names",      "name",      "categoryname", "labelnames",
        "labelname",  "classnames", "classname", "displayname",
    };
    return find_word(text, words, MIDGE_COUNT(words));
}

bool label_is_index_heading(span text) {
    static const char *const words[] = {
        "index",    "idx",     "id",         "classindex", "classidx", "classid",
        "labelidx", "labelid", "labelindex", "categoryid", "trainid",  "classnumber",
    };
    return find_word(text, words, MIDGE_COUNT(words)) != 0;
}

bool label_is_background(span text) {
    static const char *const words[] = {"???", "background", "bg", "none", "unlabeled", "dummy"};
    return find_word(text, words, MIDGE_COUNT(words)) != 0;
}
