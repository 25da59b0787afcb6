// Nearly valid graphs, from mutate.c. The `cpu` back end on the heap and the `mcu` one in a buffer
// must run whatever the reference runs, and agree with it.

#include <math.h>
#include <string.h>

#include "../unit/random.h"
#include "base/shape.h"
#include "base/type.h"
#include "fuzz.h"
#include "runtime/inspect.h"
#include "subject.h"

enum { MAX_MEMORY = 2 << 20, MILLISECONDS = 20 };
enum { INEXACT_TYPES = MIDGE_SET_REAL | MIDGE_SET_COMPLEX };

// What can be compared ----------------------------------------------------------------------------

typedef enum {
    EXACT,        // There are no floats.
    CLOSE,        // Sums of floats may be reordered, but no node makes much of the difference.
    INCOMPARABLE, // One may, by rounding, comparing or dividing.
} likeness;

static bool has_floats(midge_file file) {
    for (uint32_t i = 0; i < midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count; i++) {
        const midge_subgraph subgraph = midge_file_subgraph(file, i);
        for (int32_t index = 0; (uint32_t)index < subgraph.tensors.count; index++) {
            if (midge_type_in(midge_file_tensor(&subgraph, index).type, INEXACT_TYPES))
                return true;
        }
    }
    return false;
}

static bool is_gentle(const midge_subgraph *subgraph, uint32_t index) {
    static const int32_t codes[] = {
        TFL_OP_ABS,
        TFL_OP_ADD,
        TFL_OP_AVERAGE_POOL_2D,
        TFL_OP_BATCH_MATMUL,
        TFL_OP_CONCATENATION,
        TFL_OP_CONV_2D,
        TFL_OP_DEPTHWISE_CONV_2D,
        TFL_OP_FULLY_CONNECTED,
        TFL_OP_HARD_SWISH,
        TFL_OP_LOGISTIC,
        TFL_OP_MAXIMUM,
        TFL_OP_MAX_POOL_2D,
        TFL_OP_MEAN,
        TFL_OP_MINIMUM,
        TFL_OP_MUL,
        TFL_OP_NEG,
        TFL_OP_PAD,
        TFL_OP_PRELU,
        TFL_OP_RELU,
        TFL_OP_RELU6,
        TFL_OP_RESHAPE,
        TFL_OP_SUB,
        TFL_OP_TANH,
        TFL_OP_TRANSPOSE,
    };
    const midge_file_node node = midge_file_node_at(subgraph, index);
    for (uint32_t i = 0; i < node.inputs.count; i++) {
        const int32_t input = midge_vector_int32(node.inputs, i);
        if (input >= 0 && !midge_type_in(midge_file_tensor(subgraph, input).type,
                                         MIDGE_SET_F32 | MIDGE_SET(MIDGE_INT32)))
            return false;
    }
    for (size_t i = 0; i < MIDGE_COUNT(codes); i++) {
        if (codes[i] == midge_file_opcode(subgraph->file, node.opcode_index).builtin)
            return true;
    }
    return false;
}

// The first node has the same inputs everywhere, so it may be any.
static likeness likeness_of(midge_file file) {
    enum { MOST_CLOSE_NODES = 4 };
    if (!has_floats(file))
        return EXACT;
    const midge_subgraph subgraph = midge_file_subgraph(file, 0);
    if (midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count > 1 ||
        subgraph.nodes.count > MOST_CLOSE_NODES)
        return INCOMPARABLE;
    for (uint32_t i = 1; i < subgraph.nodes.count; i++) {
        if (!is_gentle(&subgraph, i))
            return INCOMPARABLE;
    }
    return CLOSE;
}

// Terms may cancel, so the error of a sum goes by the largest float that the run has met. Infinite
// if that is too large for any bound to mean much.
static double tolerance_of(const midge_interpreter *keeps_all) {
    enum { LARGEST_TAME = 100 };
    double largest = 0;
    midge_tensor tensor;
    for (int32_t index = 0; (tensor = midge_tensor_at(keeps_all, index)).type; index++) {
        if (!tensor.data || !midge_type_in(tensor.type, MIDGE_SET_REAL))
            continue;
        for (int32_t i = 0; i < midge_shape_count(&tensor.shape); i++) {
            const double size = fabs(midge_load_real(tensor.type, tensor.data, (size_t)i));
            largest = size <= LARGEST_TAME ? fmax(largest, size) : HUGE_VAL;
        }
    }
    return 1e-3 * (1 + largest) * (1 + largest);
}

// Comparing ---------------------------------------------------------------------------------------

static void compare_output(const char *who, const midge_tensor *found, const midge_tensor *expected,
                           double tolerance) {
    require(midge_shape_equal(&found->shape, &expected->shape) && found->bytes == expected->bytes,
            "%s gives tensor %d another size", who, found->index);
    if (!found->bytes || !memcmp(found->data, expected->data, found->bytes))
        return;
    require(midge_type_in(found->type, MIDGE_SET_REAL), "%s gives tensor %d other bits", who,
            found->index);
    for (size_t i = 0; i < (size_t)midge_shape_count(&found->shape); i++) {
        const double a = midge_load_real(found->type, found->data, i);
        const double b = midge_load_real(found->type, expected->data, i);
        require(fabs(a - b) <= tolerance, "%s gives element %zu of tensor %d as %g, not %g", who, i,
                found->index, a, b);
    }
}

static bool ran_out(const subject *self) {
    return self->status == MIDGE_ERROR_MEMORY || self->status == MIDGE_ERROR_CANCELLED;
}

typedef struct {
    const char *name;
    subject subject;
    bool is_in_step; // It has done all that the reference has, so their states are the same.
} contender;

typedef struct {
    subject reference;
    contender contenders[2];
    likeness likeness;
    uint32_t nodes;
} contest;

static void run_round(contest *self, uint64_t seed, input_values values) {
    subject_run(&self->reference, seed, values, MILLISECONDS);
    double tolerance = HUGE_VAL;
    if (self->reference.status == MIDGE_OK && self->likeness != INCOMPARABLE)
        tolerance = self->likeness == EXACT ? 0 : tolerance_of(self->reference.net);

    for (size_t i = 0; i < MIDGE_COUNT(self->contenders); i++) {
        contender *other = &self->contenders[i];
        if (!other->subject.net)
            continue;
        subject_run(&other->subject, seed, values, MILLISECONDS);
        other->is_in_step &= !ran_out(&other->subject) && tolerance < HUGE_VAL;
        if (!other->is_in_step)
            continue;
        require(other->subject.status == MIDGE_OK, "only %s fails: %s", other->name,
                other->subject.error.message);
        for (size_t port = 0; port < midge_output_count(other->subject.net); port++) {
            const midge_tensor found = midge_output(other->subject.net, port);
            const midge_tensor expected = midge_output(self->reference.net, port);
            compare_output(other->name, &found, &expected, tolerance);
        }
    }
}

// Otherwise it has yet to look at the nodes after one whose shape depends on data.
static bool has_accepted_all(const contest *self) {
    return self->reference.status == MIDGE_OK &&
           (!self->nodes || midge_node_backend(self->reference.net, self->nodes - 1));
}

static void resize(contest *self, uint64_t seed) {
    contender *cpu = &self->contenders[0];
    subject_resize(&self->reference, seed);
    if (cpu->subject.net)
        subject_resize(&cpu->subject, seed);
    require(!cpu->subject.status || !cpu->subject.net || ran_out(&cpu->subject) ||
                !has_accepted_all(self),
            "only cpu refuses: %s", cpu->subject.error.message);
    cpu->is_in_step &= cpu->subject.status == self->reference.status;
    self->contenders[1].is_in_step = false; // A buffer keeps its size.
}

static void start_cpu(contest *self, midge_model *model, midge_options options, uint64_t *seed) {
    static const char *const levels[] = {NULL, NULL, "portable", "avx2", "avxvnni", "avx512"};
    options.instruction_set = levels[random_bits(seed) % MIDGE_COUNT(levels)];
    options.threads = random_between(seed, 0, 15) ? 1 : 2;
    const subject cpu = subject_on_heap(model, &options);
    require(cpu.net || ran_out(&cpu) || !has_accepted_all(self), "only cpu refuses: %s",
            cpu.error.message);
    self->contenders[0] = (contender){"cpu", cpu, true};
}

// It alone needs fixed shapes, and follows an offline plan.
static void start_mcu(contest *self, midge_model *model, midge_options options, uint64_t *seed) {
    options.backends = "mcu";
    options.max_tensor_bytes = random_between(seed, 0, 1) ? 0 : 1u << random_between(seed, 0, 10);
    const subject mcu = subject_in_buffer(model, &options);
    require(mcu.net || ran_out(&mcu) || !has_accepted_all(self) ||
                strstr(mcu.error.message, "on the heap") ||
                strstr(mcu.error.message, "offline memory plan") ||
                strstr(mcu.error.message, "past the limit"),
            "only mcu refuses: %s", mcu.error.message);
    self->contenders[1] = (contender){"mcu", mcu, true};
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    midge_model *model = open_model(bytes, size);
    if (!model)
        return 0;
    uint64_t seed = seed_of(bytes, size);
    midge_options options = MIDGE_OPTIONS_INIT;
    options.max_memory = MAX_MEMORY;
    options.random_seed = 1;
    const midge_file file = midge_model_file(model);
    contest all = {.likeness = likeness_of(file),
                   .nodes = midge_file_subgraph(file, 0).nodes.count};
    midge_options plain = options;
    plain.backends = "reference";
    plain.keep_all_tensors = all.likeness == CLOSE;
    all.reference = subject_on_heap(model, &plain);
    if (all.reference.net) {
        options.overwrite_inputs = random_between(&seed, 0, 1);
        start_cpu(&all, model, options, &seed);
        start_mcu(&all, model, options, &seed);
        run_round(&all, seed, TAME_VALUES);
        if (random_between(&seed, 0, 3) == 0)
            resize(&all, seed);
        const input_values values = random_between(&seed, 0, 1) ? TAME_VALUES : ANY_BITS;
        run_round(&all, seed, values);
    }
    subject_free(&all.reference);
    for (size_t i = 0; i < MIDGE_COUNT(all.contenders); i++)
        subject_free(&all.contenders[i].subject);
    midge_model_free(model);
    return 0;
}
