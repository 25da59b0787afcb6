#include "labels/label_lines.h"

#include <stdlib.h>
#include <string.h>

#include "base/sort.h"

#define DIGITS "0123456789"
#define DELIMITERS ",;|\t"

typedef struct {
    span text;
    size_t number; // In the file, from 1.
} filled_line;

typedef struct {
    filled_line *lines;
    size_t count;
} line_list;

static line_list split_lines(span text) {
    line_list found = {0};
    span line;
    for (size_t number = 1; span_next_line(&text, &line); number++) {
        line = span_trim(line);
        if (line.length == 0)
            continue;
        found.lines = make_room(found.lines, found.count, sizeof *found.lines);
        found.lines[found.count++] = (filled_line){line, number};
    }
    return found;
}

void label_lines_read_exactly(span text, label_list *labels) {
    for (span line; span_next_line(&text, &line);)
        label_list_append(labels, span_copy(span_trim(line)));
}

// A comment starts with "# " or "// ". A lone "#", or "#1", is a name.
static bool is_comment(span line) {
    const size_t marks = span_count_leading(line, line.text[0] == '#' ? "#" : "/");
    return marks > (line.text[0] == '/') && span_count_leading(span_after(line, marks), " ");
}

// Lines with indices ------------------------------------------------------------------------------

// The index in a line such as "3 bird", "3: bird", "3,bird" or "[3] bird", or NO_INDEX. A line
// that is only a number has an empty name.
static size_t split_index(span line, span *name) {
    const bool has_bracket = line.length && line.text[0] == '[';
    line = span_after(line, has_bracket);
    const size_t digits = span_count_leading(line, DIGITS);
    const span rest = span_after(line, digits);
    *name = span_trim(rest);
    const bool is_spaced = name->length > 1 && span_count_leading(span_after(*name, 1), " \t");
    if (span_count_leading(*name, has_bracket ? "]" : is_spaced ? ":,;|=).-" : ":,;|=)"))
        *name = span_trim(span_after(*name, 1));
    const bool has_separator = name->length < rest.length || rest.length == 0;
    return has_separator ? label_index((span){line.text, digits}) : NO_INDEX;
}

bool label_lines_start_at_zero(span text) {
    span line;
    span name;
    return span_next_line(&text, &line) && split_index(span_trim(line), &name) == 0 && name.length;
}

// The number that ends a line such as "bird 3" or "bird (3)", or NO_INDEX.
static size_t split_last_number(span line, span *name) {
    line.length -= strchr(")]", line.text[line.length - 1]) != NULL;
    *name = line;
    while (name->length && strchr(DIGITS, name->text[name->length - 1]))
        name->length--;
    return label_index(span_after(line, name->length));
}

// The first number in a line of any form, such as "class 3: bird" or "3_bird", or NO_INDEX. A line
// in quotes has none.
static size_t split_first_number(span line, span *name) {
    *name = line;
    while (name->length && !span_count_leading(*name, DIGITS))
        *name = span_after(*name, 1);
    const span digits = {name->text, span_count_leading(*name, DIGITS)};
    *name = span_after(*name, digits.length);
    return line.text[0] == '"' ? NO_INDEX : label_index(digits);
}

typedef size_t number_splitter(span line, span *name);

// Statistics on the lines that are not comments, for judging whether their numbers are indices.
typedef struct {
    size_t titles;     // Lines before the first number.
    size_t count;      // Lines from the first number on.
    size_t named;      // Lines with both a number and a name.
    size_t unnumbered; // The first of the `count` lines to lack a number, from 1, or 0 if none.
    numbering numbers;
} survey;

static survey survey_lines(const line_list *all, number_splitter *split) {
    survey found = {0};
    size_t *indices = allocate(all->count, sizeof *indices);
    for (const filled_line *line = all->lines; line < all->lines + all->count; line++) {
        span name;
        const size_t index = split(line->text, &name);
        if (is_comment(line->text))
            continue;
        if (index == NO_INDEX && found.count == 0) {
            found.titles++;
            continue;
        }
        if (index == NO_INDEX && !found.unnumbered)
            found.unnumbered = line->number;
        found.named += index != NO_INDEX && name.length;
        indices[found.count++] = index;
    }
    found.numbers = numbering_of(indices, found.count);
    free(indices);
    return found;
}

// Numbers are not indices if at least half of them repeat, as in the notes A0, B0, A1 and B1.
static bool is_mostly_numbered(const survey *found) {
    return 2 * found->named > found->count && found->named >= found->titles &&
           2 * found->numbers.repeats < found->numbers.count;
}

static cli_status read_indices(const line_list *all, label_list *labels) {
    for (const filled_line *line = all->lines; line < all->lines + all->count; line++) {
        span name;
        const size_t index = split_index(line->text, &name);
        if (index != NO_INDEX)
            CLI_TRY(label_list_place(labels, index, span_copy_unquoted(name)));
    }
    return label_list_start_at_zero(labels);
}

static int compare_text(span a, span b) {
    const int order = memcmp(a.text, b.text, MIDGE_MIN(a.length, b.length));
    return order ? order : MIDGE_COMPARE(a.length, b.length);
}

static bool is_sorted(const line_list *all) {
    for (size_t i = 1; i < all->count; i++) {
        if (compare_text(all->lines[i - 1].text, all->lines[i].text) > 0)
            return false;
    }
    return true;
}

// Whether the lines have numbers that would put them in another order, as "dog 2", "ant 0" and
// "cat 1" do. "Class 2" and "Class 0" differ only in their numbers, which must then be the names.
static bool may_hide_indices(const line_list *all, number_splitter *split) {
    const survey found = survey_lines(all, split);
    if (!is_mostly_numbered(&found) || !found.numbers.is_dense || found.numbers.is_in_order ||
        (found.numbers.repeats && found.numbers.lowest == 1))
        return false;
    size_t changes = 0;
    span previous = {NULL, 0};
    for (const filled_line *line = all->lines; line < all->lines + all->count; line++) {
        span name;
        if (split(line->text, &name) == NO_INDEX)
            continue;
        changes += previous.text && compare_text(previous, name) != 0;
        previous = name;
    }
    return 2 * changes >= found.numbers.count;
}

// Fails if numbers inside the names may be indices. Sorted lines such as "1_cat", "10_dog" and
// "2_ant" are accepted, since training tools number class folders in that order.
static cli_status check_hidden_indices(const line_list *all, const char *source) {
    if (may_hide_indices(all, split_last_number) ||
        (may_hide_indices(all, split_first_number) && !is_sorted(all)))
        return fail("%s: the numbers in the lines may be indices or part of the names: write each "
                    "line as in 3,bird, or put each name in quotes",
                    source);
    return CLI_OK;
}

// Lines without indices ---------------------------------------------------------------------------

// Recognises a title such as "COCO classes", but not a name such as "Economy class".
static bool ends_in_plural_heading(span line) {
    size_t start = line.length;
    while (start && line.text[start - 1] != ' ')
        start--;
    const span word = span_after(line, start);
    const bool is_plural = word.length > 1 && strchr("sS", word.text[word.length - 1]) &&
                           !strchr("sS", word.text[word.length - 2]);
    return is_plural && label_heading_rank(word);
}

// pandas writes "0" as the header of an unnamed column.
static bool starts_with_lone_zero(const line_list *all) {
    for (size_t i = 1; i < all->count; i++) {
        if (span_count_leading(all->lines[i].text, DIGITS))
            return false;
    }
    return all->count > 1 && compare_text(all->lines[0].text, span_of("0")) == 0;
}

// A transposed table has its indices in one row, as in "0,1,2", and its names in the next.
static bool is_row_of_numbers(span line) {
    return span_count_leading(line, DIGITS DELIMITERS " ") == line.length &&
           span_has_any(line, DIGITS) && span_has_any(line, DELIMITERS);
}

// How many lines at the top may be titles and a header.
static size_t count_possible_titles(const line_list *all, bool may_have_columns) {
    enum { MAX_TITLES = 4 };
    for (size_t i = 0; i < MIDGE_MIN(all->count, MAX_TITLES); i++) {
        if (label_heading_rank(all->lines[i].text))
            return i + 1;
    }
    const span first = all->lines[0].text;
    return ends_in_plural_heading(first) || starts_with_lone_zero(all) ||
           (first.length > 1 && first.text[first.length - 1] == ':') ||
           (may_have_columns && first.text[0] != '"' && span_has_any(first, DELIMITERS));
}

// Blank lines after every name are just spacing. Any other blank line may stand for a class.
static void doubt_blank_lines(const line_list *all, label_list *labels) {
    size_t first_blank = 0;
    size_t gaps = 0;
    for (size_t i = 0; i < all->count; i++) {
        const size_t expected = i ? all->lines[i - 1].number + 1 : 1;
        if (all->lines[i].number != expected && gaps++ == 0)
            first_blank = expected;
    }
    if (gaps && (first_blank == 1 || gaps < MIDGE_MAX(all->count - 1, 2)))
        label_list_doubt(labels, DOUBT_BLANK_LINE, first_blank);
}

// Reads every line as a name. Lines that may be titles or comments are left out of `readings[1]`.
static void read_names(const line_list *all, bool may_have_columns, label_file *file) {
    label_list *labels = &file->readings[0];
    label_list *shorter = &file->readings[1];
    const size_t titles = count_possible_titles(all, may_have_columns);
    const bool wants_shorter = shorter->count == 0;
    for (const filled_line *line = all->lines; line < all->lines + all->count; line++) {
        const bool is_odd = is_comment(line->text) || line < all->lines + titles;
        label_list_append(labels, span_copy_unquoted(line->text));
        if (is_odd)
            label_list_doubt(labels, DOUBT_TITLE, line->number);
        else if (wants_shorter)
            label_list_append(shorter, span_copy_unquoted(line->text));
    }
    doubt_blank_lines(all, labels);
    const filled_line *last = &all->lines[all->count - 1];
    const bool is_alone =
        all->count == 1 || (all->count == 2 && is_row_of_numbers(all->lines[0].text));
    if (is_alone && span_has_any(last->text, DELIMITERS))
        label_list_doubt(labels, DOUBT_ONE_LINE, last->number);
}

// Choosing between the two ------------------------------------------------------------------------

static cli_status read_lines(const line_list *all, bool may_have_columns, label_file *file) {
    label_list *labels = &file->readings[0];
    const survey found = survey_lines(all, split_index);
    const numbering *numbers = &found.numbers;
    const bool is_numbered = is_mostly_numbered(&found) && numbers->lowest <= 1;
    const bool has_indices =
        is_numbered && numbers->is_dense && !numbers->repeats && !found.unnumbered;
    const bool counts_from_zero = is_numbered && numbers->is_dense && numbers->lowest == 0;

    if ((has_indices && !found.titles) || (counts_from_zero && !found.unnumbered))
        return read_indices(all, labels);
    if (counts_from_zero && (found.titles || !numbers->is_in_order))
        return fail("%s: line %zu has no index, and most lines have one", labels->source,
                    found.unnumbered);
    // In "background", "1 dollar", "2 dollars", each line is a name.
    if (has_indices && !label_is_background(all->lines[0].text)) {
        CLI_TRY(read_indices(all, &file->readings[1]));
        label_list_doubt(labels, DOUBT_TITLE, all->lines[0].number);
    } else if (is_numbered && !numbers->is_in_order) {
        label_list_doubt(labels, DOUBT_NUMBERS, 0);
    }
    if (!file->readings[1].count)
        CLI_TRY(check_hidden_indices(all, labels->source));
    read_names(all, may_have_columns, file);
    return CLI_OK;
}

cli_status label_lines_read(span text, bool may_have_columns, label_file *file) {
    const line_list all = split_lines(text);
    const cli_status status = all.count ? read_lines(&all, may_have_columns, file) : CLI_OK;
    free(all.lines);
    return status;
}
