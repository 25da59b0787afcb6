#include "reading.h"

#include <stdlib.h>

#include "boxes.h"
#include "classes.h"
#include "masks.h"
#include "tensor.h"
#include "text.h"

enum { DEFAULT_TOP = 5 };

cli_status reading_open(const cli_session *session, reading *self) {
    self->count = session->entry.outputs.count;
    self->answers = allocate(self->count, sizeof *self->answers);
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
    labels_free(&self->given);
    own_labels_free(&self->own);
}

static cli_status refuse_labels(const label_list *labels, size_t classes) {
    const size_t count = labels->count;
    return fail("%s has %zu label%s, but the model scores %zu class%s%s", labels->source, count,
                text_plural(count), classes, classes == 1 ? "" : "es",
                count + 1 == classes ? ": it may need a first line for the background"
                : count == classes + 1
                    ? ": its first line may be for a background that the model lacks"
                    : "");
}

static cli_status read_detector(const cli_session *session, const detector *model, reading *self) {
    if (session->options->labels && model->class_count && self->given.count != model->class_count)
        return refuse_labels(&self->given, model->class_count);
    answer *boxes = &self->answers[model->outputs[PART_BOXES]];
    for (size_t part = PARTS; part-- > 0;) {
        if (model->outputs[part] == SIZE_MAX)
            continue;
        answer *own = &self->answers[model->outputs[part]];
        own->kind = ANSWER_NONE;
        if (own->labels->count)
            boxes->labels = own->labels;
    }
    boxes_find(session, model, session->options->top ? session->options->top : SIZE_MAX, boxes);
    return CLI_OK;
}

static bool has_channels_first(const cli_session *session) {
    const cli_input *input = session_find_input(session, INPUT_IMAGE);
    return input && input->image.has_channels_first;
}

// Labels that are one line out give answers that look right and are wrong, so the count must match.
static void read_output(const cli_session *session, answer *result) {
    static const label_list none = {0};
    const cli_options *options = session->options;
    const size_t named = result->labels->count;
    const size_t in_row = classes_count(&result->tensor);
    const size_t in_mask = masks_class_count(&result->tensor, has_channels_first(session));
    const bool labels_fit =
        named && (named == in_row || named == in_mask || in_mask == MASK_ANY_CLASSES);
    if (!labels_fit)
        result->labels = &none;
    if (!labels_fit && options->labels)
        return;
    if (in_row && (labels_fit || options->top))
        classes_find(options->top ? options->top : DEFAULT_TOP, result);
    else if (in_mask && (labels_fit || options->top || options->draw))
        masks_find(has_channels_first(session), options->top ? options->top : SIZE_MAX, result);
}

static cli_status explain_no_classes(const cli_session *session, const reading *self) {
    size_t most = 0;
    for (const answer *result = self->answers; result < self->answers + self->count; result++) {
        most = MIDGE_MAX(most, classes_count(&result->tensor));
        most = MIDGE_MAX(most, masks_class_count(&result->tensor, has_channels_first(session)));
    }
    if (most == 0)
        return fail("no output is a row of class scores, a mask or a list of boxes: save the "
                    "outputs with -o DIR");
    return refuse_labels(&self->given, most);
}

static cli_status check_wishes(const cli_session *session, const reading *self) {
    const cli_options *options = session->options;
    const bool has_boxes = reading_find(self, ANSWER_BOXES);
    const bool has_places = has_boxes || reading_find(self, ANSWER_MASK);
    if ((options->labels || options->top) && !has_places && !reading_find(self, ANSWER_CLASSES))
        return explain_no_classes(session, self);
    if (options->draw && !has_places)
        return fail("there is nothing to draw: no output is a mask or a list of boxes");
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
        result->labels = options->labels ? &self->given : own_labels_of(&self->own, i);
        if (midge_type_in(result->tensor.type, REAL_TYPES) && (options->values || !options->output))
            result->kind = ANSWER_VALUES;
    }
    if (options->values)
        return CLI_OK;

    detector model;
    if (boxes_find_detector(session, &model)) {
        CLI_TRY(read_detector(session, &model, self));
    } else {
        for (size_t i = 0; i < self->count; i++)
            read_output(session, &self->answers[i]);
    }
    return check_wishes(session, self);
}

const answer *reading_find(const reading *self, answer_kind kind) {
    for (size_t i = 0; i < self->count; i++) {
        if (self->answers[i].kind == kind)
            return &self->answers[i];
    }
    return NULL;
}
