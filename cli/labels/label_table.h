// Labels in a table: finding its header, its column of names and its column of indices.

#ifndef MIDGE_CLI_LABELS_LABEL_TABLE_H
#define MIDGE_CLI_LABELS_LABEL_TABLE_H

#include "labels/label_list.h"
#include "labels/table.h"

// Columns after these are not looked at.
enum { MAX_LABEL_COLUMNS = 64 };

// Leaves the list empty if the rows are not a table of labels, as with the lines "tench, Tinca
// tinca" and "goldfish". `is_declared` means that the file is known to be a table. A column of
// numbers that cannot be indices is then an error, and not part of the names.
cli_status label_table_read(const text_table *table, bool is_declared, label_list *labels);

#endif
