// The names of a model's classes, and what the readers of every label format need to collect them.

#ifndef MIDGE_CLI_LABELS_LABEL_LIST_H
#define MIDGE_CLI_LABELS_LABEL_LIST_H

#include "labels/span.h"
#include "status.h"

// An ambiguity in a file that could assign names to the wrong classes. It is harmless if the number
// of names equals the model's number of classes.
typedef enum label_doubt {
    DOUBT_NONE,
    DOUBT_BLANK_LINE, // A blank line may stand for a class without a name.
    DOUBT_TITLE,      // A line may be a title, a header or a comment.
    DOUBT_FROM_ONE,   // The indices count from 1, and the model's classes may or may not.
    DOUBT_NUMBERS,    // The numbers may be indices, or part of the names.
    DOUBT_ONE_LINE,   // The only line may hold several names.
} label_doubt;

typedef struct label_list {
    char **names; // NULL for an index that the file skips, and "" for one that it leaves blank.
    size_t count;
    const char *source; // The file's name.
    label_doubt doubt;
    size_t doubt_line;
} label_list;

// NULL if the class has no name.
static inline const char *labels_name(const label_list *labels, size_t index) {
    const char *name = index < labels->count ? labels->names[index] : NULL;
    return name && *name ? name : NULL;
}

// These two take ownership of `name`, which must come from `allocate`.
void label_list_append(label_list *labels, char *name);
cli_status label_list_place(label_list *labels, size_t index, char *name);

// Call it after the last label_list_place. If the indices start at 1, it shifts them to start at 0.
// It fails if they start higher.
cli_status label_list_start_at_zero(label_list *labels);

// Only the first doubt is kept.
void label_list_doubt(label_list *labels, label_doubt doubt, size_t line);

void label_list_free(label_list *labels);

// Indices -----------------------------------------------------------------------------------------

#define NO_INDEX SIZE_MAX

// The value of up to six digits, perhaps followed by a spreadsheet's ".0". Otherwise NO_INDEX.
size_t label_index(span text);

// What the numbers on a file's lines, or in one of its columns, have in common.
typedef struct numbering {
    size_t count; // Of the values that are not NO_INDEX.
    size_t lowest;
    size_t repeats; // How many are the same as an earlier one.
    bool has_gaps;
    bool is_dense;    // The values start at 0 or 1, and fewer are skipped than listed.
    bool is_in_order; // The values count up by one from the lowest.
} numbering;

numbering numbering_of(const size_t *values, size_t count);

// Words -------------------------------------------------------------------------------------------

// 0 unless the text is a heading for names. The highest rank is the best, so that "display_name"
// is preferred to "name", and "name" to "category".
size_t label_heading_rank(span text);

bool label_is_index_heading(span text);

// Returns whether the text is a usual name for the background class, such as "???" or "bg".
bool label_is_background(span text);

#endif
