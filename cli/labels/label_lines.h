// Label files with one class to a line.

#ifndef MIDGE_CLI_LABELS_LABEL_LINES_H
#define MIDGE_CLI_LABELS_LABEL_LINES_H

#include "labels/labels.h"

// Line n is class n, whatever it holds. That is the rule for the files that a model's metadata
// names.
void label_lines_read_exactly(span text, label_list *labels);

// Reads a list as people write one: perhaps with indices, blank lines, a title or comments.
// `may_have_columns` is true if the file is declared a table, as by the extension .csv.
cli_status label_lines_read(span text, bool may_have_columns, label_file *file);

// Whether the first line starts with the index 0, as in "0 background".
bool label_lines_start_at_zero(span text);

#endif
