// Rows of cells of text, as read from CSV by libcsv or built cell by cell.

#ifndef MIDGE_CLI_LABELS_TABLE_H
#define MIDGE_CLI_LABELS_TABLE_H

#include "labels/span.h"
#include "status.h"

typedef struct table_row {
    uint32_t first_cell;
    uint32_t cells;
    uint32_t filled; // How many of its cells are not blank.
    uint32_t width;  // The number of cells up to and including the last that is not blank.
    uint32_t line;   // Where it starts in the file, from 1.
} table_row;

// Rows whose cells are all blank are left out.
typedef struct text_table {
    char delimiter;
    char *text; // The cells, each followed by the delimiter.
    size_t text_size;
    uint32_t *cell_starts;
    size_t cell_count;
    table_row *rows;
    size_t row_count;
    table_row next_row;
    uint32_t line; // The line that is being read.
} text_table;

// The table must start zeroed, except for its delimiter.
void table_add_cell(text_table *table, span cell);
void table_end_row(text_table *table);

// Reads text whose lines end in '\n'. Returns 0, or the line of a quote that is never closed.
size_t table_read_csv(text_table *table, span text);

// A cell without its outer spaces. It is empty if the row is too short.
span table_cell(const text_table *table, size_t row, size_t column);

// Returns a cell and all the cells after it, with the delimiters between them.
span table_rest_of_row(const text_table *table, size_t row, size_t column);

void table_free(text_table *table);

#endif
