#include "subject.h"

#include <float.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/time.h>

#include "../unit/random.h"
#include "base/shape.h"
#include "base/type.h"
#include "fuzz.h"
#include "numeric/real.h"
#include "runtime/heap/inspect.h"

static midge_status checked(midge_status status, midge_error *error) {
    if (status == MIDGE_OK)
        return status;
    require(error->status == status && *error->message, "status %d comes without a message",
            status);
    require(status != MIDGE_ERROR_ARGUMENT, "the caller is blamed: %s", error->message);
    for (const char *at = error->message; *at; at++)
        require((uint8_t)*at >= ' ' && *at != 127, "a message has a control character");
    return status;
}

static midge_error *cleared(subject *self) {
    self->error = (midge_error){MIDGE_OK};
    return &self->error;
}

midge_model *open_model(const uint8_t *bytes, size_t size) {
    midge_model *model;
    midge_error error = {MIDGE_OK};
    checked(midge_model_from_bytes(bytes, size, &model, &error), &error);
    return model;
}

subject subject_on_heap(midge_model *model, const midge_options *options) {
    subject self = {NULL};
    self.status =
        checked(midge_interpreter_create(model, options, &self.net, &self.error), &self.error);
    return self;
}

subject subject_in_buffer(const midge_model *model, const midge_options *options) {
    subject self = {NULL};
    size_t size;
    self.status = checked(midge_model_buffer_size(model, options, &size, &self.error), &self.error);
    if (self.status == MIDGE_OK && size > options->max_memory)
        self.status = MIDGE_ERROR_MEMORY;
    if (self.status != MIDGE_OK)
        return self;
    self.buffer = malloc(size);
    require(self.buffer, "there is no memory for a buffer of %zu bytes", size);
    // Unlike fresh memory on the heap, so that an output which is left unwritten differs.
    memset(self.buffer, 0x4D, size);
    self.status =
        midge_interpreter_create_in(self.buffer, size, midge_model_file(model).bytes,
                                    midge_model_size(model), options, &self.net, &self.error);
    require(self.status == MIDGE_OK, "a buffer of the stated size fails: %s", self.error.message);
    return self;
}

void subject_free(subject *self) {
    midge_interpreter_free(self->net);
    free(self->buffer);
}

uint64_t seed_of(const uint8_t *bytes, size_t size) {
    uint64_t seed = 0;
    for (size_t i = 0; i < size; i++)
        seed = seed * 31 + bytes[i];
    return seed;
}

// Inputs ------------------------------------------------------------------------------------------

enum { PATTERN_BYTES = 16 * 1021 }; // Larger inputs repeat themselves.

static void fill_pattern(midge_type type, void *data, size_t bytes, uint64_t *seed,
                         input_values values) {
    const bool is_complex = midge_type_in(type, MIDGE_SET_COMPLEX);
    if (is_complex)
        type = type == MIDGE_COMPLEX64 ? MIDGE_FLOAT32 : MIDGE_FLOAT64;
    if (values == ANY_BITS ||
        (midge_type_size(type) <= 2 && type != MIDGE_BOOL && !midge_type_in(type, MIDGE_SET_REAL)))
        type = MIDGE_UINT8;
    const int32_t least = random_between(seed, 0, 3) ? random_between(seed, 0, 1) : -2;
    const int32_t most = random_between(seed, 1, 4);
    for (size_t i = 0; i < bytes / midge_type_size(type); i++) {
        if (midge_type_in(type, MIDGE_SET_REAL))
            midge_store_real(type, data, i, random_between(seed, -2000, 2000) / 1000.0);
        else if (type == MIDGE_BOOL || type == MIDGE_UINT8)
            midge_store_integer(type, data, i,
                                random_between(seed, 0, type == MIDGE_BOOL ? 1 : 255));
        else
            midge_store_integer(type, data, i, random_between(seed, least, most));
    }
}

// It draws the same numbers whatever the values, so that other inputs stay the same.
static void place_outliers(const midge_tensor *input, uint64_t *seed, input_values values) {
    static const float outliers[] = {NAN, INFINITY, -INFINITY, -FLT_MAX, 1e6f};
    const size_t count = (size_t)midge_shape_count(&input->shape);
    for (int32_t left = count ? random_between(seed, 0, 3) : 0; left > 0; left--) {
        const size_t place = random_bits(seed) % count;
        const float outlier = outliers[random_bits(seed) % MIDGE_COUNT(outliers)];
        if (values == SOME_NANS || values == SOME_OUTLIERS)
            midge_store_real(input->type, input->data, place,
                             (double)(values == SOME_NANS ? NAN : outlier));
    }
}

static void fill(const midge_tensor *input, uint64_t *seed, input_values values) {
    uint8_t *data = input->data;
    fill_pattern(input->type, data, MIDGE_MIN(input->bytes, PATTERN_BYTES), seed, values);
    for (size_t at = PATTERN_BYTES; at < input->bytes; at += PATTERN_BYTES)
        memcpy(data + at, data, MIDGE_MIN(input->bytes - at, PATTERN_BYTES));
    if (midge_type_in(input->type, MIDGE_SET_REAL))
        place_outliers(input, seed, values);
}

static midge_status set_strings(subject *self, size_t position, size_t count, uint64_t *seed) {
    static const char text[] = "a b  ab\tc \0\xff the cat sat on the mat";
    midge_string *strings = calloc(count + 1, sizeof *strings);
    require(strings, "there is no memory for %zu strings", count);
    for (size_t i = 0; i < count; i++)
        strings[i] =
            (midge_string){text + random_between(seed, 0, 12), (size_t)random_between(seed, 0, 20)};
    const midge_status status =
        midge_set_strings(self->net, position, strings, count, cleared(self));
    free(strings);
    return checked(status, &self->error);
}

// Running -----------------------------------------------------------------------------------------

static midge_interpreter *_Atomic running;

static void cancel(int signal_number) {
    (void)signal_number;
    midge_cancel(running); // NOLINT(bugprone-signal-handler,cert-sig30-c): it is made for this.
}

static midge_status invoke_for(subject *self, int milliseconds) {
    const struct timeval time = {milliseconds / 1000, milliseconds % 1000 * 1000};
    running = self->net;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = cancel, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){time, time}, NULL);
    const midge_status status = midge_invoke(self->net, cleared(self));
    setitimer(ITIMER_PROF, &(struct itimerval){{0}}, NULL);
    running = NULL;
    return checked(status, &self->error);
}

static void read_output(const midge_tensor *output) {
    require(output->data || !output->bytes, "tensor %d is an output without data", output->index);
    touch(output->data, output->bytes);
    for (int32_t i = 0; output->type == MIDGE_STRING && i < midge_shape_count(&output->shape);
         i++) {
        const midge_string string = midge_string_at(output, (size_t)i);
        require(string.bytes, "tensor %d lacks string %d", output->index, i);
        touch(string.bytes, string.size);
    }
}

void subject_run(subject *self, uint64_t seed, input_values values, int milliseconds) {
    for (size_t i = 0; i < midge_input_count(self->net); i++) {
        const midge_tensor input = midge_input(self->net, i);
        if (input.type != MIDGE_STRING) {
            fill(&input, &seed, values);
            continue;
        }
        self->status = set_strings(self, i, (size_t)midge_shape_count(&input.shape), &seed);
        if (self->status != MIDGE_OK)
            return;
    }
    self->status = invoke_for(self, milliseconds);
    for (size_t i = 0; self->status == MIDGE_OK && i < midge_output_count(self->net); i++) {
        const midge_tensor output = midge_output(self->net, i);
        read_output(&output);
    }
}

void subject_resize(subject *self, uint64_t seed) {
    const size_t count = midge_input_count(self->net);
    midge_shape *shapes = calloc(count + 1, sizeof *shapes);
    require(shapes, "there is no memory for %zu shapes", count);
    for (size_t i = 0; i < count; i++)
        shapes[i] = midge_input(self->net, i).shape;
    const int32_t old = shapes[0].dims[random_between(&seed, 0, MIDGE_MAX(shapes[0].rank - 1, 0))];
    const int32_t new = random_between(&seed, 0, 24);
    for (size_t i = 0; i < count; i++) {
        for (int32_t axis = 0; axis < shapes[i].rank; axis++)
            shapes[i].dims[axis] = shapes[i].dims[axis] == old ? new : shapes[i].dims[axis];
    }
    self->status =
        checked(midge_interpreter_resize(self->net, shapes, cleared(self)), &self->error);
    free(shapes);
}
