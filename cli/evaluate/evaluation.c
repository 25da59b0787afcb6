#include "evaluate/evaluation.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/shape.h"
#include "compare/follow.h"
#include "progress.h"

// Each model fits an image or a sound to its own input. Other files have the first model's type,
// so the second gets their values from the first.
static cli_status feed_second(const cli_session *first, cli_session *second) {
    if (session_find_input(first, INPUT_IMAGE) || session_find_input(first, INPUT_SOUND))
        return follow_files(first, second);
    return follow_inputs(first, second);
}

static cli_status feed(const evaluation *self, size_t file, cli_session *first,
                       cli_session *second) {
    CLI_TRY(session_choose_files(first, &self->data.files.paths[file], 1));
    CLI_TRY(session_feed(first));
    return self->model_count > 1 ? feed_second(first, second) : CLI_OK;
}

// The first file ----------------------------------------------------------------------------------

// Feeds the models the first file that can be read, and gives its position.
static cli_status feed_first_file(evaluation *self, size_t *file) {
    cli_session *first = &self->models[0].session, *second = &self->models[1].session;
    for (*file = 0; *file < self->data.files.count; ++*file) {
        const cli_status status = feed(self, *file, first, second);
        if (status != CLI_FAILED || first->cannot_run || second->cannot_run)
            return status;
    }
    return fail("%s: no file could be read", self->options->inputs[0]);
}

// How much is known of an image's normalisation. A quantised input at least tells its range.
static int certainty_of(const cli_input *input) {
    return input->image.normalization != FROM_ASSUMPTION ? 2 : tensor_is_quantized(&input->array);
}

// Two versions of a model take the same real numbers, so where the normalisation of one would be a
// guess, it takes that of the other.
static cli_status share_normalization(cli_session *from, cli_session *to) {
    const cli_input *known = &from->inputs[0], *guessed = &to->inputs[0];
    if (known->kind != INPUT_IMAGE || certainty_of(known) <= certainty_of(guessed) ||
        tensor_is_plain_integer(&guessed->array) ||
        !midge_shape_equal(&known->array.shape, &guessed->array.shape))
        return CLI_OK;
    to->ports[0].likely_mean = known->image.mean;
    to->ports[0].likely_std = known->image.std;
    return session_feed(to);
}

static cli_status check_same_classes(const classifier *first, const classifier *second) {
    const char *paths[] = {first->options.model, second->options.model};
    if (first->class_count != second->class_count)
        return fail("%s scores %zu classes, but %s scores %zu", paths[0], first->class_count,
                    paths[1], second->class_count);
    for (size_t i = 0; i < first->class_count; i++) {
        const char *own = labels_name(first->labels, i), *other = labels_name(second->labels, i);
        if (own && other && strcmp(own, other) != 0)
            return fail("class %zu is \"%s\" in %s, but \"%s\" in %s: if they are the same, give "
                        "--labels",
                        i, own, paths[0], other, paths[1]);
    }
    return CLI_OK;
}

// Learns the classes from a run on the first file, since shapes may depend on it.
static cli_status find_classes(evaluation *self) {
    classifier *first = &self->models[0], *second = &self->models[1];
    CLI_TRY(session_check_options(&first->session));
    if (self->model_count > 1) {
        CLI_TRY(share_normalization(&first->session, &second->session));
        CLI_TRY(share_normalization(&second->session, &first->session));
    }
    for (size_t i = 0; i < self->model_count; i++) {
        CLI_TRY(session_invoke(&self->models[i].session));
        CLI_TRY(classifier_find_scores(&self->models[i]));
    }
    self->class_count = first->class_count;
    self->labels = self->model_count > 1 && !first->labels->count ? second->labels : first->labels;
    if (self->model_count > 1)
        CLI_TRY(check_same_classes(first, second));
    return dataset_match(&self->data, self->labels, self->class_count);
}

// All the files -----------------------------------------------------------------------------------

typedef struct {
    const evaluation *job;
    atomic_size_t next_file;
} file_queue;

static cli_status score_file(const evaluation *self, size_t file, cli_session *sessions) {
    file_result *result = &self->results[file];
    cli_status status = feed(self, file, &sessions[0], &sessions[1]);
    for (size_t i = 0; i < self->model_count && status == CLI_OK; i++) {
        answer best;
        status = classifier_run(&self->models[i], &sessions[i], &best);
        result->answers[i] = (uint32_t)best.findings[0].index;
        for (size_t rank = 0; rank < best.count; rank++)
            result->is_in_top_5[i] |= best.findings[rank].index == self->data.classes[file];
        answer_free(&best);
    }
    return status;
}

static void score_files(void *argument) {
    file_queue *queue = argument;
    const evaluation *self = queue->job;
    const size_t count = self->data.files.count;
    cli_session sessions[MOST_CLASSIFIERS];
    for (size_t i = 0; i < self->model_count; i++)
        session_share(&self->models[i].session, &sessions[i]);
    for (size_t file; (file = atomic_fetch_add(&queue->next_file, 1)) < count;) {
        progress_show(file, count);
        self->results[file].is_scored = score_file(self, file, sessions) == CLI_OK;
    }
    for (size_t i = 0; i < self->model_count; i++)
        session_close(&sessions[i]);
}

// If a thread cannot start, the others take its files.
static void score_in_parallel(const evaluation *self, size_t first_file, size_t thread_count) {
    file_queue queue = {self, first_file};
    const size_t others = MIDGE_MIN(thread_count, self->data.files.count - first_file) - 1;
    midge_thread **threads = (midge_thread **)allocate(others, sizeof(midge_thread *));
    for (size_t i = 0; i < others; i++)
        threads[i] = midge_thread_start(score_files, &queue);
    score_files(&queue);
    for (size_t i = 0; i < others; i++) {
        if (threads[i])
            midge_thread_join(threads[i]);
    }
    free((void *)threads);
    progress_hide();
}

cli_status evaluation_run(const cli_options *options, evaluation *self) {
    *self = (evaluation){options, .model_count = options->against ? 2 : 1};
    // Other people's code may not expect calls from several threads. It gets one file at a time,
    // whose work the threads then share.
    const bool is_serial = options->delegate || options->custom_operators;
    cli_options own = *options;
    own.interpreter.threads = is_serial ? options->interpreter.threads : 1;
    CLI_TRY(classifier_open(&own, options->model, &self->models[0]));
    if (options->against) {
        own.interpreter.plugins = NULL;
        CLI_TRY(classifier_open(&own, options->against, &self->models[1]));
        CLI_TRY(follow_check(&self->models[0].session, &self->models[1].session));
    }
    CLI_TRY(dataset_list(options->inputs[0], &self->data));

    size_t first_file;
    CLI_TRY(feed_first_file(self, &first_file));
    CLI_TRY(find_classes(self));
    self->results = allocate(self->data.files.count, sizeof *self->results);
    score_in_parallel(self, first_file, is_serial ? 1 : options->interpreter.threads);
    for (size_t file = 0; file < self->data.files.count; file++)
        self->scored_count += self->results[file].is_scored;
    return self->scored_count ? CLI_OK : fail("%s: no file could be read", options->inputs[0]);
}

void evaluation_free(evaluation *self) {
    free(self->results);
    dataset_free(&self->data);
    for (size_t i = 0; i < self->model_count; i++)
        classifier_close(&self->models[i]);
}
