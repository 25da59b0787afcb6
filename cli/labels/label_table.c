#include "labels/label_table.h"

#include <stdlib.h>
#include <string.h>

#define NONE SIZE_MAX

enum { MAX_TITLE_ROWS = 32 };

typedef struct {
    span heading;
    size_t filled; // How many data rows have a value in this column.
    numbering numbers;
} column;

typedef struct {
    const text_table *table;
    const char *source;
    size_t header;         // A row, or NONE.
    bool has_known_header; // It has a heading such as "index" or "name".
    size_t first;          // The first row of data.
    size_t rows;           // The number of data rows.
    size_t width;
    column columns[MAX_LABEL_COLUMNS];
    size_t index; // The column of indices, or NONE if the rows are in class order.
    size_t name;
    bool name_runs_on; // The name is its cell and all those after it.
} layout;

static size_t index_at(const layout *self, size_t row, size_t position) {
    return label_index(table_cell(self->table, row, position));
}

// Rows --------------------------------------------------------------------------------------------

typedef struct {
    size_t headings;
    size_t numbers;
} row_content;

static row_content examine_row(const text_table *table, size_t row) {
    row_content found = {0};
    for (size_t i = 0; i < MIDGE_MIN(table->rows[row].width, MAX_LABEL_COLUMNS); i++) {
        const span cell = table_cell(table, row, i);
        found.headings += label_heading_rank(cell) || label_is_index_heading(cell);
        found.numbers += label_index(cell) != NO_INDEX;
    }
    return found;
}

// R and pandas give the column of indices no heading.
static bool may_be_header(const text_table *table, size_t row) {
    return table->rows[row].filled >= 2 ||
           (table->rows[row].width == 2 && table->rows[row].filled == 1);
}

// The data starts after the row with the most known headings. If no row has any, it starts at the
// first row that has a number beside something else.
static void find_rows(layout *self) {
    const text_table *table = self->table;
    size_t most_headings = 0;
    size_t first_numbered = NONE;
    for (size_t row = 0; row < MIDGE_MIN(table->row_count, MAX_TITLE_ROWS); row++) {
        const row_content content = examine_row(table, row);
        if (table->rows[row].filled < 2)
            continue;
        if (content.numbers) {
            first_numbered = MIDGE_MIN(first_numbered, row);
        } else if (content.headings > most_headings) {
            most_headings = content.headings;
            self->header = row;
        }
    }
    self->has_known_header = self->header != NONE;
    if (self->has_known_header) {
        self->first = self->header + 1;
    } else if (first_numbered != NONE) {
        self->first = first_numbered;
        if (first_numbered && may_be_header(table, first_numbered - 1))
            self->header = first_numbered - 1;
    }
    self->rows = table->row_count - self->first;
}

// Whether all the rows of data, or all but one, have at least this many cells.
static bool has_cells(const layout *self, size_t cells) {
    size_t shorter = 0;
    for (size_t row = self->first; row < self->table->row_count; row++)
        shorter += self->table->rows[row].cells < cells;
    return shorter <= 1 && shorter < self->rows;
}

// Columns -----------------------------------------------------------------------------------------

static void examine_columns(layout *self) {
    const text_table *table = self->table;
    for (size_t row = self->first; row < table->row_count; row++)
        self->width = MIDGE_MIN(MIDGE_MAX(self->width, table->rows[row].width), MAX_LABEL_COLUMNS);
    size_t *values = allocate(self->rows, sizeof *values);
    for (size_t i = 0; i < self->width; i++) {
        column *own = &self->columns[i];
        own->heading = self->header == NONE ? span_of("") : table_cell(table, self->header, i);
        for (size_t row = 0; row < self->rows; row++) {
            own->filled += table_cell(table, self->first + row, i).length > 0;
            values[row] = index_at(self, self->first + row, i);
        }
        own->numbers = numbering_of(values, self->rows);
    }
    free(values);
}

static bool holds_text(const column *own) {
    return own->filled > 2 * own->numbers.count;
}

// How sure it is that a column holds the indices.
typedef enum { NOT_INDICES, ONLY_NUMBERS, COUNTS_ROWS, SAID_TO_BE } certainty;

static certainty judge(const layout *self, size_t position) {
    const column *own = &self->columns[position];
    if (position == self->name || 2 * own->numbers.count <= self->rows - 1 || !own->numbers.count)
        return NOT_INDICES;
    // In "label,name", a column of numbers under "label" holds indices.
    if (label_is_index_heading(own->heading) || label_heading_rank(own->heading))
        return SAID_TO_BE;
    const bool counts_rows =
        own->numbers.count == self->rows && own->numbers.is_dense && !own->numbers.repeats;
    return counts_rows ? COUNTS_ROWS : ONLY_NUMBERS;
}

// Returns whether two columns give every row the same class, even if one counts from 0 and the
// other from 1.
static bool agree(const layout *self, size_t a, size_t b) {
    for (size_t row = self->first; row < self->table->row_count; row++) {
        if (index_at(self, row, a) - self->columns[a].numbers.lowest !=
            index_at(self, row, b) - self->columns[b].numbers.lowest)
            return false;
    }
    return true;
}

// The column under the best heading for names. Any column of text is better than one of numbers.
static size_t find_named_column(const layout *self) {
    size_t best = NONE;
    size_t best_rank = 0;
    size_t text_columns = 0;
    for (size_t i = 0; i < self->width; i++)
        text_columns += holds_text(&self->columns[i]);
    for (size_t i = 0; i < self->width; i++) {
        const column *own = &self->columns[i];
        const size_t rank = label_heading_rank(own->heading);
        if (rank > best_rank && own->filled && (holds_text(own) || !text_columns)) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

static certainty find_index_column(layout *self) {
    certainty best = NOT_INDICES;
    for (size_t i = 0; i < self->width; i++) {
        if (judge(self, i) > best) {
            best = judge(self, i);
            self->index = i;
        }
    }
    return best;
}

// Without a heading for names, they are in the one column of text, or are all that follows the
// index, as in "0,tench, Tinca tinca".
static cli_status find_unnamed_column(layout *self, bool is_declared) {
    size_t text_columns = 0;
    size_t full_columns = 0;
    size_t first_filled = NONE;
    for (size_t i = self->width; i-- > 0;) {
        const column *own = &self->columns[i];
        first_filled = own->filled ? i : first_filled;
        self->name = holds_text(own) ? i : self->name;
        text_columns += holds_text(own);
        full_columns += holds_text(own) && own->filled == self->rows;
    }
    if (text_columns == 1)
        return CLI_OK;
    self->name = self->index + 1;
    self->name_runs_on = true;
    if (self->index == first_filled && (full_columns < 2 || (!is_declared && self->header == NONE)))
        return CLI_OK;
    return fail("%s: it is unclear which column has the names: give it the heading \"name\"",
                self->source);
}

static cli_status check_index_column(const layout *self, certainty sureness) {
    for (size_t i = 0; i < self->width; i++) {
        const bool is_in_name = self->name_runs_on && i >= self->name;
        if (!is_in_name && sureness > ONLY_NUMBERS && judge(self, i) == sureness &&
            !agree(self, i, self->index))
            return fail("%s: columns %zu and %zu could each be the classes' indices: remove one",
                        self->source, self->index + 1, i + 1);
    }
    const column *own = &self->columns[self->index];
    if (self->header != NONE && !self->has_known_header && own->numbers.has_gaps)
        return fail("%s: line %u may be a header, or a class whose index is missing: give it an "
                    "index, or the headings \"index\" and \"name\"",
                    self->source, self->table->rows[self->header].line);
    // Under a heading such as "rank", the numbers 2, 1 and 3 may have nothing to do with classes.
    if (sureness == COUNTS_ROWS && self->index > self->name && own->heading.length &&
        own->numbers.lowest == 1 && !own->numbers.is_in_order)
        return fail("%s: it is unclear whether column %zu has the classes' indices: give it the "
                    "heading \"index\", or remove it",
                    self->source, self->index + 1);
    return CLI_OK;
}

// Reading -----------------------------------------------------------------------------------------

static cli_status read_name(const layout *self, size_t row, span *name) {
    const text_table *table = self->table;
    const size_t header_width = self->header == NONE ? NONE : table->rows[self->header].width;
    const bool runs_on = self->name_runs_on || self->name + 1 == header_width;
    *name =
        runs_on ? table_rest_of_row(table, row, self->name) : table_cell(table, row, self->name);
    if (!runs_on && table->rows[row].width > header_width)
        return fail("%s: line %u has more columns than the header: put text that has a \"%c\" in "
                    "quotes",
                    self->source, table->rows[row].line, table->delimiter);
    if (span_has_any(*name, "\n"))
        return fail("%s: the name on line %u goes on to the next line: a quote may be missing",
                    self->source, table->rows[row].line);
    return CLI_OK;
}

static cli_status read_rows(const layout *self, label_list *labels) {
    const table_row *rows = self->table->rows;
    for (size_t row = self->first; row < self->table->row_count; row++) {
        span name;
        CLI_TRY(read_name(self, row, &name));
        if (self->index == NONE) {
            const size_t expected = row ? rows[row - 1].line + 1 : 1;
            if (rows[row].line != expected)
                label_list_doubt(labels, DOUBT_BLANK_LINE, expected);
            label_list_append(labels, span_copy_unquoted(name));
        } else if (index_at(self, row, self->index) != NO_INDEX) {
            CLI_TRY(label_list_place(labels, index_at(self, row, self->index),
                                     span_copy_unquoted(name)));
        } else {
            const span cell = table_cell(self->table, row, self->index);
            return fail("%s: line %u has \"%.*s\" in place of an index from 0 to 999999",
                        self->source, rows[row].line, (int)MIDGE_MIN(cell.length, 64), cell.text);
        }
    }
    return self->index == NONE ? CLI_OK : label_list_start_at_zero(labels);
}

// Reads a spreadsheet export that has one column of names, with only empty columns around it.
static cli_status read_lone_column(layout *self, label_list *labels) {
    const size_t last = self->width - 1;
    for (size_t i = 0; i < last; i++) {
        if (self->columns[i].filled)
            return CLI_OK;
    }
    if (!has_cells(self, 2))
        return CLI_OK;
    self->name = last;
    for (size_t row = 0; row < MIDGE_MIN(self->rows, 2);
         row++) { // A title may be above the header.
        if (label_heading_rank(table_cell(self->table, row, last)))
            self->first = row + 1;
    }
    if (self->first > 1)
        label_list_doubt(labels, DOUBT_TITLE, self->table->rows[0].line);
    return read_rows(self, labels);
}

// Checks that the rows above the data are titles. In "0 ant", "1,bee", "2,cat", the first is not.
static bool has_only_titles_above(const layout *self) {
    for (size_t row = 0; row < self->first; row++) {
        if (span_count_leading(table_cell(self->table, row, 0), "0123456789"))
            return false;
    }
    const bool is_from_zero = self->columns[self->index].numbers.lowest == 0;
    return !self->first || self->header != NONE || (is_from_zero && self->rows >= self->first);
}

cli_status label_table_read(const text_table *table, bool is_declared, label_list *labels) {
    layout self = {table, labels->source, .header = NONE, .index = NONE, .name = NONE};
    find_rows(&self);
    if (self.rows == 0)
        return CLI_OK;
    examine_columns(&self);
    if (self.header == NONE && self.first == 0) {
        CLI_TRY(read_lone_column(&self, labels));
        if (labels->count)
            return CLI_OK;
    }
    self.name = find_named_column(&self);
    const certainty sureness = find_index_column(&self);

    if (self.name != NONE && sureness <= ONLY_NUMBERS) {
        const column *numbers = sureness ? &self.columns[self.index] : NULL;
        if (numbers && self.index < self.name && numbers->numbers.lowest <= 1)
            return read_rows(&self, labels);
        self.index = NONE;
        const bool is_table = is_declared || has_cells(&self, table->rows[self.header].width);
        return is_table ? read_rows(&self, labels) : CLI_OK;
    }
    const bool is_table =
        is_declared || self.has_known_header
            ? sureness != NOT_INDICES && self.width > 1
            : sureness == COUNTS_ROWS && self.width > 1 && has_only_titles_above(&self);
    if (!is_table)
        return CLI_OK;
    if (self.name == NONE)
        CLI_TRY(find_unnamed_column(&self, is_declared));
    CLI_TRY(check_index_column(&self, sureness));
    return read_rows(&self, labels);
}
