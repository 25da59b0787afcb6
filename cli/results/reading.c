#include "results/reading.h"

#include <stdlib.h>

#include "results/boxes.h"
#include "results/classes.h"
#include "results/decoding.h"
#include "results/masks.h"
#include "results/pictures.h"
#include "tensor.h"

enum { DEFAULT_TOP = 5 };

cli_status reading_open(const cli_session *session, reading *self) {
    self->count = session->entry.outputs.count;
    self->answers = allocate(self->count, sizeof *self->answers);
    self->producers = producers_trace(&session->entry.subgraph);
    if (!session->decoding.family && !session->options->values)
        self->fitting = detector_fitting_families(&session->entry);
    if (session->options->labels)
        return labels_read(session->options->labels, &self->given);
    if (!session->options->values)
        own_labels_unpack(session, &self->own);
    return CLI_OK;
}

void reading_close(reading *self) {
    for (size_t i = 0; i < self->count; i++)
        answer_free(&self->answers[i]);
    free(self->answers);
    free(self->producers);
    labels_free(&self->given);
    own_labels_free(&self->own);
}

// Labels ------------------------------------------------------------------------------------------

static const label_list no_labels = {0};

label_file *reading_labels(const cli_session *session, reading *self, size_t output) {
    return session->options->labels ? &self->given : own_labels_of(&self->own, output);
}

// Called after a problem with labels has been reported. For --labels, the command fails. For the
// model's own labels, it continues without them.
static cli_status drop_labels(const cli_session *session, label_file *file) {
    if (session->options->labels)
        return CLI_FAILED;
    labels_free(file);
    return CLI_OK;
}

// Chooses the labels for an output of class indices. `classes` is 0 if the model does not say how
// many there are.
static cli_status name_numbers(const cli_session *session, label_file *file, size_t classes,
                               const label_list **labels) {
    const label_list *first = &file->readings[0];
    *labels = first;
    if (first->count == 0)
        return CLI_OK;
    if (classes == 0)
        return labels_check_certain(file) ? drop_labels(session, file) : CLI_OK;
    if (labels_fitting(file, classes)) {
        *labels = labels_fitting(file, classes);
        return CLI_OK;
    }
    // In a model's own list, line n is class n even if the count differs, unless the list starts
    // with an extra background label.
    const bool has_extra_background =
        first->count > classes && first->names[0] && label_is_background(span_of(first->names[0]));
    if (file->is_by_line && !has_extra_background)
        return CLI_OK;
    (void)labels_refuse_count(file, classes);
    return drop_labels(session, file);
}

// Outputs -----------------------------------------------------------------------------------------

static cli_status read_detector(const cli_session *session, const detector *model, reading *self) {
    label_file *file = reading_labels(session, self, model->outputs[PART_CLASSES]);
    for (size_t part = 0; part < PARTS; part++) {
        if (model->outputs[part] == SIZE_MAX)
            continue;
        self->answers[model->outputs[part]].kind = ANSWER_NONE;
        if (file->readings[0].count == 0)
            file = reading_labels(session, self, model->outputs[part]);
    }
    answer *boxes = &self->answers[model->outputs[PART_BOXES]];
    CLI_TRY(name_numbers(session, file, model->class_count, &boxes->labels));
    boxes_find(session, model, session->options->top ? session->options->top : SIZE_MAX, boxes);
    return CLI_OK;
}

static cli_status decode_detector(const cli_session *session, reading *self) {
    const detector_choice *choice = &session->decoding;
    midge_tensor outputs[MAX_DETECTOR_OUTPUTS];
    for (size_t i = 0; i < self->count; i++) {
        outputs[i] = self->answers[i].tensor;
        self->answers[i].kind = ANSWER_NONE;
    }
    candidate_table table;
    if (!candidate_table_fit(choice->family, choice->counts, grid_of_input(session), outputs,
                             self->count, &table))
        return fail("%s: for this input, the outputs do not have the shapes of %s: see the numbers "
                    "with --values",
                    session->paths[0], choice->family->name);
    const size_t position = (size_t)(table.values - outputs);
    answer *boxes = &self->answers[position];
    CLI_TRY(name_numbers(session, reading_labels(session, self, position), table.counts.classes,
                         &boxes->labels));
    if (!boxes->labels->count && choice->family->labels)
        boxes->labels = choice->family->labels;
    decoding_find(session, &table, session->options->top ? session->options->top : SIZE_MAX, boxes);
    return CLI_OK;
}

// Tells a mask from feature maps and a detector's cells. Those have a height and a width too, but
// are much coarser than the input, or come in several sizes.
static bool covers_input(const reading *self, const pixel_grid *grid, const pixel_grid *input) {
    enum { MAX_STRIDE = 16 };
    for (size_t i = 0; i < self->count; i++) {
        const pixel_grid other = grid_of_output(&self->answers[i].tensor, input);
        if (grid->channels > RGB && other.channels == grid->channels && other.width != grid->width)
            return false;
    }
    return input->height && grid->height > input->height / MAX_STRIDE &&
           grid->width > input->width / MAX_STRIDE;
}

// Without labels, a grid is interpreted as a picture or a mask only for --top or --draw.
static void read_unlabelled_grid(const cli_session *session, const reading *self,
                                 const pixel_grid *grid, answer *result) {
    const cli_options *options = session->options;
    const cli_input *photo_input = session_find_input(session, INPUT_IMAGE);
    const picture_clues clues = {&result->tensor, *grid, &self->producers[result->tensor.index],
                                 grid_of_input(session), photo_input ? &photo_input->image : NULL};
    picture_scale scale;
    if (pictures_recognize(&clues, &scale)) {
        if (options->draw)
            pictures_render(grid, &scale, result);
    } else if (covers_input(self, grid, &clues.input)) {
        masks_find(grid, options->top ? options->top : SIZE_MAX, result);
    }
}

// The number of labels must match the classes: labels that are off by one give wrong answers that
// look right.
static cli_status read_output(const cli_session *session, reading *self, size_t position) {
    const cli_options *options = session->options;
    answer *result = &self->answers[position];
    label_file *file = reading_labels(session, self, position);
    const pixel_grid input = grid_of_input(session);
    const pixel_grid grid = grid_of_output(&result->tensor, &input);
    const size_t in_mask = masks_class_count(&result->tensor, &grid);
    const size_t in_row = classes_count(session, position, true);
    const size_t classes = in_row ? in_row : in_mask;

    if (in_mask == MASK_ANY_CLASSES) {
        CLI_TRY(name_numbers(session, file, 0, &result->labels));
    } else if (labels_fitting(file, classes)) {
        result->labels = labels_fitting(file, classes);
    } else if (classes && file->readings[0].count && file != &self->given &&
               (file != &self->own.common || self->count == 1)) {
        (void)labels_refuse_count(file, classes);
        labels_free(file);
    }

    const bool has_labels = result->labels->count > 0;
    if (!has_labels && (options->labels || !(options->top || options->draw)))
        return CLI_OK;
    if (in_row && (has_labels || (options->top && classes_count(session, position, false))))
        classes_find(options->top ? options->top : DEFAULT_TOP, result);
    else if (in_mask && has_labels)
        masks_find(&grid, options->top ? options->top : SIZE_MAX, result);
    else if (in_mask)
        read_unlabelled_grid(session, self, &grid, result);
    return CLI_OK;
}

// What the options ask for ------------------------------------------------------------------------

static cli_status explain_no_classes(const cli_session *session, const reading *self) {
    const pixel_grid input = grid_of_input(session);
    size_t most = 0;
    for (size_t i = 0; session->options->labels && i < self->count; i++) {
        const midge_tensor *output = &self->answers[i].tensor;
        const pixel_grid grid = grid_of_output(output, &input);
        most = MIDGE_MAX(most, classes_count(session, i, true));
        most = MIDGE_MAX(most, masks_class_count(output, &grid));
    }
    if (most)
        return labels_refuse_count(&self->given, most);
    return fail("no output is a row of class scores, a mask, or boxes in a known layout: see the "
                "numbers with --values, or save them with -o DIR");
}

static cli_status check_requested_results(const cli_session *session, const reading *self) {
    const cli_options *options = session->options;
    const bool has_boxes = reading_find(self, ANSWER_BOXES);
    const bool has_places = has_boxes || reading_find(self, ANSWER_MASK);
    const bool asks_for_meaning =
        options->labels || options->top || options->draw || options->threshold >= 0;
    if (asks_for_meaning && *self->fitting.text && !has_boxes &&
        !reading_find(self, ANSWER_CLASSES))
        return fail(
            "the model does not say what its outputs mean, but their shapes fit --decode %s",
            self->fitting.text);
    if ((options->labels || options->top) && !has_places && !reading_find(self, ANSWER_CLASSES))
        return explain_no_classes(session, self);
    if (options->draw && !reading_to_draw(self))
        return fail("there is nothing to draw: no output is a picture, a mask, or boxes in a known "
                    "layout");
    if (options->threshold >= 0 && !has_boxes)
        return fail_usage("--threshold is for detectors, and no output is a list of boxes");
    return CLI_OK;
}

cli_status reading_update(const cli_session *session, reading *self) {
    const cli_options *options = session->options;
    for (size_t i = 0; i < self->count; i++) {
        answer *result = &self->answers[i];
        answer_free(result);
        result->tensor = midge_output(session->interpreter, i);
        result->labels = &no_labels;
        if (midge_type_in(result->tensor.type, REAL_TYPES) && (options->values || !options->output))
            result->kind = ANSWER_VALUES;
    }
    if (options->values)
        return CLI_OK;

    detector model;
    if (session->decoding.family) {
        CLI_TRY(decode_detector(session, self));
    } else if (boxes_find_detector(session, self->producers, &model)) {
        CLI_TRY(read_detector(session, &model, self));
    } else {
        for (size_t i = 0; i < self->count; i++)
            CLI_TRY(read_output(session, self, i));
    }
    return check_requested_results(session, self);
}

const answer *reading_find(const reading *self, answer_kind kind) {
    for (size_t i = 0; i < self->count; i++) {
        if (self->answers[i].kind == kind)
            return &self->answers[i];
    }
    return NULL;
}

const answer *reading_to_draw(const reading *self) {
    static const answer_kind kinds[] = {ANSWER_BOXES, ANSWER_MASK, ANSWER_PICTURE};
    const answer *found = NULL;
    for (size_t i = 0; i < MIDGE_COUNT(kinds) && !found; i++)
        found = reading_find(self, kinds[i]);
    return found;
}
