#include "labels/table.h"

#include <csv.h>
#include <stdlib.h>

static void add_byte(text_table *table, char byte) {
    table->text = make_room(table->text, table->text_size, 1);
    table->text[table->text_size++] = byte;
}

void table_add_cell(text_table *table, span cell) {
    table_row *row = &table->next_row;
    if (row->cells++ == 0)
        row->first_cell = (uint32_t)table->cell_count;
    if (span_trim(cell).length) {
        row->filled++;
        row->width = row->cells;
    }
    table->cell_starts = make_room(table->cell_starts, table->cell_count, sizeof(uint32_t));
    table->cell_starts[table->cell_count++] = (uint32_t)table->text_size;
    for (size_t i = 0; i < cell.length; i++)
        add_byte(table, cell.text[i]);
    add_byte(table, table->delimiter);
}

void table_end_row(text_table *table) {
    if (table->next_row.filled) {
        table->rows = make_room(table->rows, table->row_count, sizeof *table->rows);
        table->rows[table->row_count++] = table->next_row;
    }
    table->next_row = (table_row){.line = table->line + 1};
}

static void on_cell(void *text, size_t length, void *table) {
    table_add_cell(table, (span){text, length});
}

static void on_row(int ending, void *table) {
    (void)ending;
    table_end_row(table);
}

// Spaces stay in the cells, so that table_rest_of_row gives the text as it was written.
static int is_never_space(unsigned char byte) {
    (void)byte;
    return 0;
}

size_t table_read_csv(text_table *table, span text) {
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)table->delimiter);
    csv_set_space_func(&parser, is_never_space);
    csv_set_blk_size(&parser, text.length + 2); // No cell needs its buffer to grow again.
    table->next_row.line = table->line + 1;
    for (span line; span_next_line(&text, &line);) {
        table->line++;
        csv_parse(&parser, line.text, line.length, on_cell, on_row, table);
        csv_parse(&parser, "\n", 1, on_cell, on_row, table);
        if (csv_error(&parser)) // A parser that is not strict has no other way to fail.
            exit_out_of_memory();
    }
    csv_free(&parser);
    return table->next_row.line <= table->line ? table->next_row.line : 0;
}

// The cells from `first` up to but not including `end`.
static span join_cells(const text_table *table, const table_row *row, size_t first, size_t end) {
    if (first >= row->width)
        return span_of("");
    const size_t start = table->cell_starts[row->first_cell + first];
    const size_t next = row->first_cell + end;
    const size_t stop = next < table->cell_count ? table->cell_starts[next] : table->text_size;
    return span_trim((span){table->text + start, stop - 1 - start});
}

span table_cell(const text_table *table, size_t row, size_t column) {
    return join_cells(table, &table->rows[row], column, column + 1);
}

span table_rest_of_row(const text_table *table, size_t row, size_t column) {
    return join_cells(table, &table->rows[row], column, table->rows[row].width);
}

void table_free(text_table *table) {
    free(table->text);
    free(table->cell_starts);
    free(table->rows);
}
