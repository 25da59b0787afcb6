#include "evaluate/classifier.h"

#include "base/shape.h"
#include "results/classes.h"

cli_status classifier_open(const cli_options *options, const char *path, classifier *self) {
    self->options = *options;
    self->options.model = path;
    CLI_TRY(session_open(&self->options, &self->session));
    return reading_open(&self->session, &self->meaning);
}

void classifier_close(classifier *self) {
    reading_close(&self->meaning);
    session_close(&self->session);
}

// Finding the scores ------------------------------------------------------------------------------

// 0 unless the output has scores. A lone integer, as from ARG_MAX, is not one.
static size_t count_classes(const cli_session *session, size_t position, bool has_labels) {
    const midge_tensor output = midge_output(session->interpreter, position);
    const size_t scores = classes_count(session, position, has_labels);
    return scores != 1 ? scores : tensor_is_plain_integer(&output) ? 0 : 2;
}

// Takes the first output that its labels fit. Returns false if there is none.
static bool find_labelled_output(classifier *self) {
    for (self->output = 0; self->output < self->meaning.count; self->output++) {
        self->class_count = count_classes(&self->session, self->output, true);
        const label_file *file = reading_labels(&self->session, &self->meaning, self->output);
        self->labels = self->class_count ? labels_fitting(file, self->class_count) : NULL;
        if (self->labels)
            return true;
    }
    return false;
}

static cli_status find_only_output(classifier *self) {
    static const label_list no_labels = {0};
    const char *path = self->options.model;
    size_t found = 0;
    for (size_t i = 0; i < self->meaning.count; i++) {
        const size_t classes = count_classes(&self->session, i, false);
        if (classes && found++ == 0) {
            self->output = i;
            self->class_count = classes;
        }
    }
    if (found == 0)
        return fail("%s is not a classifier: no output is a row of class scores", path);
    self->labels = &no_labels;
    const label_file *file = reading_labels(&self->session, &self->meaning, self->output);
    if (file->readings[0].count && labels_refuse_count(file, self->class_count) &&
        self->options.labels)
        return CLI_FAILED;
    if (found > 1)
        return fail("%s has %zu outputs that could be class scores: give --labels that fit one",
                    path, found);
    return CLI_OK;
}

cli_status classifier_find_scores(classifier *self) {
    if (!find_labelled_output(self))
        CLI_TRY(find_only_output(self));
    const midge_tensor scores = midge_output(self->session.interpreter, self->output);
    self->threshold =
        producer_is(&self->meaning.producers[scores.index], TFL_OP_LOGISTIC) ? 0.5 : 0;
    return CLI_OK;
}

// Running -----------------------------------------------------------------------------------------

static cli_status add_scores(const classifier *self, const cli_session *session, finding *sums) {
    CLI_TRY(session_invoke(session));
    const midge_tensor scores = midge_output(session->interpreter, self->output);
    const size_t length = (size_t)midge_shape_from_end(&scores.shape, 0);
    const bool is_lone = length == 1 && self->class_count == 2;
    if (scores.bytes == 0 || (length != self->class_count && !is_lone))
        return fail("%s: the scores have the shape %s, expected rows of %zu", session->paths[0],
                    midge_shape_text(&scores.shape).text, self->class_count);
    const size_t count = (size_t)midge_shape_count(&scores.shape);
    for (size_t i = 0; i < count; i++) {
        sums[is_lone ? 1 : i % length].score += tensor_real(&scores, i);
        if (is_lone)
            sums[0].score += self->threshold;
    }
    return CLI_OK;
}

cli_status classifier_run(const classifier *self, cli_session *session, answer *best) {
    *best = (answer){ANSWER_CLASSES, .findings = allocate(self->class_count, sizeof(finding))};
    for (; best->count < self->class_count; best->count++)
        best->findings[best->count].index = best->count;
    CLI_TRY(add_scores(self, session, best->findings));
    while (session_has_next_window(session)) {
        CLI_TRY(session_next_window(session));
        CLI_TRY(add_scores(self, session, best->findings));
    }
    answer_keep_best(best, 0, BEST_CLASSES);
    return CLI_OK;
}
