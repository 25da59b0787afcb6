// Nearly valid graphs, from mutate.c. The `cpu` back end on the heap and the `mcu` one in a buffer
// must run whatever the reference runs, and agree with it.
//
// With floats, `cpu` rounds in its own way. So it runs a second time with all its tensors kept.
// That run must be close to the reference at each node, and the usual run must equal it.
// Those two skip the passes. A third run has them, and may differ only as drift.h says.

#include <math.h>
#include <string.h>

#include "../unit/random.h"
#include "base/shape.h"
#include "base/type.h"
#include "closeness.h"
#include "drift.h"
#include "fuzz.h"
#include "kernels/kernels.h"
#include "locality.h"
#include "os/os.h"
#include "rewriting.h"
#include "runtime/heap/inspect.h"

enum { MAX_MEMORY = 2 << 20, MILLISECONDS = 20 };
enum { INEXACT_TYPES = MIDGE_SET_REAL | MIDGE_SET_COMPLEX };

// What can be compared ----------------------------------------------------------------------------

typedef struct {
    bool has_floats;
    bool rounds_floats; // A node makes integers or booleans of them.
    // A convolution's weights may not be finite. `mcu` multiplies padding by them.
    bool may_weigh_padding;
} traits;

static bool any_is_float(const midge_subgraph *subgraph, midge_vector tensors, bool wanted) {
    for (uint32_t i = 0; i < tensors.count; i++) {
        const int32_t index = midge_vector_int32(tensors, i);
        if (index >= 0 &&
            midge_type_in(midge_file_tensor(subgraph, index).type, INEXACT_TYPES) == wanted)
            return true;
    }
    return false;
}

static bool may_not_be_finite(const midge_tensor *tensor) {
    if (tensor->type != MIDGE_FLOAT32)
        return false;
    for (size_t i = 0; tensor->data && i < tensor->bytes / sizeof(float); i++) {
        float value; // The data may be unaligned.
        memcpy(&value, (const uint8_t *)tensor->data + i * sizeof value, sizeof value);
        if (!isfinite(value))
            return true;
    }
    return !tensor->data;
}

static bool may_weigh_padding(const midge_subgraph *subgraph, const midge_file_node *node) {
    const int32_t code = midge_file_opcode(subgraph->file, node->opcode_index).builtin;
    if ((code != TFL_OP_CONV_2D && code != TFL_OP_DEPTHWISE_CONV_2D) || node->inputs.count < 2 ||
        midge_vector_int32(node->inputs, 1) < 0)
        return false;
    const midge_tensor weights = midge_file_tensor(subgraph, midge_vector_int32(node->inputs, 1));
    return may_not_be_finite(&weights);
}

static traits traits_of(midge_file file) {
    traits all = {false};
    for (uint32_t i = 0; i < midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count; i++) {
        const midge_subgraph subgraph = midge_file_subgraph(file, i);
        for (uint32_t index = 0; index < subgraph.nodes.count; index++) {
            const midge_file_node node = midge_file_node_at(&subgraph, index);
            const bool reads_floats = any_is_float(&subgraph, node.inputs, true);
            all.has_floats |= reads_floats || any_is_float(&subgraph, node.outputs, true);
            all.rounds_floats |= reads_floats && any_is_float(&subgraph, node.outputs, false);
            all.may_weigh_padding |= may_weigh_padding(&subgraph, &node);
            // The second output of MaxPoolingWithArgmax2D holds indices as floats.
            all.rounds_floats |=
                node.outputs.count > 1 &&
                midge_file_opcode(file, node.opcode_index).builtin == TFL_OP_CUSTOM;
        }
    }
    return all;
}

// Comparing ---------------------------------------------------------------------------------------

typedef struct {
    const char *name;
    subject subject;
    bool is_in_step; // It has done all that its judge has, so their states are the same.
} contender;

typedef struct {
    traits traits;
    subject reference;
    contender cpu;
    contender kept;      // `cpu` with all its tensors kept. It runs only if there are floats.
    contender rewritten; // `cpu` with the passes.
    contender mcu;
    comparison comparison; // Of `kept` with the reference.
} contest;

static bool ran_out(const subject *self) {
    return self->status == MIDGE_ERROR_MEMORY || self->status == MIDGE_ERROR_CANCELLED;
}

// A write to a list refuses the index -1, for which its slices would each take the whole list. A
// judge that keeps all tensors runs those slices.
static bool refuses_list_index(const subject *self) {
    return self->status != MIDGE_OK && strstr(self->error.message, "(CONCATENATION): index -1 ");
}

// Returns whether the run can be compared with that of the judge, which has just run.
static bool run_contender(contender *self, const subject *judge, uint64_t seed,
                          input_values values) {
    if (!self->subject.net)
        return self->is_in_step = false;
    subject_run(&self->subject, seed, values, MILLISECONDS);
    self->is_in_step &= judge->net && judge->status == MIDGE_OK && !ran_out(&self->subject) &&
                        !refuses_list_index(&self->subject);
    return self->is_in_step;
}

static void require_same(const contender *self, const subject *judge) {
    require(self->subject.status == MIDGE_OK, "only %s fails: %s", self->name,
            self->subject.error.message);
    for (size_t port = 0; port < midge_output_count(judge->net); port++) {
        const midge_tensor found = midge_output(self->subject.net, port);
        const midge_tensor expected = midge_output(judge->net, port);
        require(distance(&found, &expected) == 0, "%s gives tensor %d other values", self->name,
                found.index);
    }
}

// A node may fail on `cpu` alone only if it has other inputs there, such as a rounded index.
static void require_close(contest *self) {
    const subject *kept = &self->kept.subject;
    if (kept->status == MIDGE_OK) {
        compare_nodes(&self->comparison, self->comparison.subgraph.nodes.count);
        return;
    }
    require(kept->error.node >= 0 && !compare_nodes(&self->comparison, (uint32_t)kept->error.node),
            "only cpu fails: %s", kept->error.message);
    self->kept.is_in_step = false;
}

static void run_round(contest *self, uint64_t seed, input_values values) {
    subject_run(&self->reference, seed, values, MILLISECONDS);
    if (run_contender(&self->mcu, &self->reference, seed, values))
        require_same(&self->mcu, &self->reference);
    if (run_contender(&self->kept, &self->reference, seed, values))
        require_close(self);
    self->cpu.is_in_step &= !self->comparison.fusion_may_show;
    const subject *judge = self->traits.has_floats ? &self->kept.subject : &self->reference;
    if (run_contender(&self->cpu, judge, seed, values))
        require_same(&self->cpu, judge);
    self->rewritten.is_in_step &= self->cpu.is_in_step;
    if (!run_contender(&self->rewritten, judge, seed, values))
        return;
    if (self->traits.has_floats)
        self->rewritten.is_in_step =
            compare_rewritten(&self->comparison.subgraph, &self->rewritten.subject, judge);
    else
        require_same(&self->rewritten, judge);
}

// Back ends ---------------------------------------------------------------------------------------

// Otherwise it has yet to look at the nodes after one whose shape depends on data.
static bool has_accepted_all(const contest *self) {
    const uint32_t nodes = self->comparison.subgraph.nodes.count;
    return self->reference.status == MIDGE_OK &&
           (!nodes || midge_node_backend(self->reference.net, nodes - 1));
}

// These stand for the rest: `cpu` takes them in float32, whatever their shapes and options.
static bool belongs_on_cpu(int32_t code, const midge_tensor *output) {
    return (code == TFL_OP_ADD || code == TFL_OP_MUL || code == TFL_OP_RELU ||
            code == TFL_OP_MAX_POOL_2D) &&
           output->bytes && output->type == MIDGE_FLOAT32;
}

// Without the pass `widen`, the reference runs such a node.
static bool reads_16_bit_floats(const midge_subgraph *subgraph, midge_vector inputs) {
    for (uint32_t i = 0; i < inputs.count; i++) {
        const int32_t index = midge_vector_int32(inputs, i);
        if (index >= 0 && midge_type_in(midge_file_tensor(subgraph, index).type, MIDGE_SET_F16))
            return true;
    }
    return false;
}

static void check_backends(const contest *self) {
    const midge_subgraph *subgraph = &self->comparison.subgraph;
    for (uint32_t index = 0; self->cpu.subject.net && index < subgraph->nodes.count; index++) {
        const char *judge = midge_node_backend(self->reference.net, index);
        const char *backend = midge_node_backend(self->cpu.subject.net, index);
        const midge_file_node node = midge_file_node_at(subgraph, index);
        if (!judge || !backend || !strcmp(backend, "folded") || !node.outputs.count)
            continue;
        require(strcmp(judge, "cpu") != 0, "the judge runs node %u on cpu", index);
        const midge_tensor output =
            midge_tensor_at(self->reference.net, midge_vector_int32(node.outputs, 0));
        const int32_t code = midge_file_opcode(subgraph->file, node.opcode_index).builtin;
        require(!strcmp(backend, "cpu") || !belongs_on_cpu(code, &output) ||
                    reads_16_bit_floats(subgraph, node.inputs),
                "cpu leaves node %u to %s", index, backend);
    }
}

static const char *any_instruction_set(uint64_t *seed) {
    const uint32_t features = midge_os_cpu_features();
    const char *name = NULL;
    int32_t seen = 0;
    for (const midge_kernels *const *table = midge_kernel_tables; *table; table++) {
        if (!((*table)->features & ~features) && random_between(seed, 0, seen++) == 0)
            name = (*table)->name;
    }
    return name;
}

static void require_accepted(const contest *self, const contender *other) {
    require(other->subject.status == MIDGE_OK || ran_out(&other->subject) ||
                !has_accepted_all(self),
            "only %s refuses: %s", other->name, other->subject.error.message);
}

static void start_cpu(contest *self, midge_model *model, midge_options options, uint64_t *seed) {
    options.instruction_set = any_instruction_set(seed);
    options.skip_rewrites = true;
    if (self->traits.has_floats) {
        midge_options keeping = options;
        keeping.keep_all_tensors = true;
        keeping.overwrite_inputs = false;
        self->kept = (contender){"cpu", subject_on_heap(model, &keeping), true};
        self->comparison.cpu = self->kept.subject.net;
        require_accepted(self, &self->kept);
    }
    options.threads = random_between(seed, 0, 15) ? 1 : 2;
    self->cpu = (contender){"cpu", subject_on_heap(model, &options), true};
    require_accepted(self, &self->cpu);

    options.skip_rewrites = false;
    options.warn = keep_warning;
    options.keep_all_tensors = random_between(seed, 0, 7) == 0;
    options.overwrite_inputs &= !options.keep_all_tensors;
    self->rewritten = (contender){"the rewritten model", subject_on_heap(model, &options), true};
    require_accepted(self, &self->rewritten);
    require_rewrite_used(&self->rewritten.subject);
    if (random_between(seed, 0, 1))
        check_with_plugin(model, &self->comparison.subgraph, options, random_bits(seed));
}

// It alone needs fixed shapes, and follows an offline plan.
static void start_mcu(contest *self, midge_model *model, midge_options options, uint64_t *seed) {
    options.backends = "mcu";
    options.max_tensor_bytes = random_between(seed, 0, 1) ? 0 : 1u << random_between(seed, 0, 10);
    self->mcu =
        (contender){"mcu", subject_in_buffer(model, &options), !self->traits.may_weigh_padding};
    const char *message = self->mcu.subject.error.message;
    if (!strstr(message, "on the heap") && !strstr(message, "offline memory plan") &&
        !strstr(message, "past the limit"))
        require_accepted(self, &self->mcu);
}

static void resize(contest *self, uint64_t seed) {
    contender *const resized[] = {&self->kept, &self->cpu, &self->rewritten};
    subject_resize(&self->reference, seed);
    for (size_t i = 0; i < MIDGE_COUNT(resized); i++) {
        if (!resized[i]->subject.net)
            continue;
        subject_resize(&resized[i]->subject, seed);
        require_accepted(self, resized[i]);
        require_rewrite_used(&resized[i]->subject);
        resized[i]->is_in_step &= resized[i]->subject.status == self->reference.status;
    }
    self->cpu.is_in_step &= !self->traits.has_floats || self->kept.is_in_step;
    self->mcu.is_in_step = false; // A buffer keeps its size.
}

static void run_contest(contest *self, uint64_t seed) {
    static const input_values later_values[] = {TAME_VALUES, SOME_OUTLIERS, ANY_BITS};
    check_backends(self);
    run_round(self, seed, TAME_VALUES);
    if (random_between(&seed, 0, 3) == 0)
        resize(self, seed);
    const input_values values = later_values[random_bits(&seed) % MIDGE_COUNT(later_values)];
    run_round(self, seed, values);
    contender *local = random_between(&seed, 0, 1) ? &self->rewritten : &self->cpu;
    if (values == SOME_OUTLIERS && local->is_in_step && self->traits.has_floats &&
        !self->traits.rounds_floats)
        check_locality(&self->reference, &local->subject, seed, MILLISECONDS);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    midge_model *model = open_model(bytes, size);
    if (!model)
        return 0;
    uint64_t seed = seed_of(bytes, size);
    midge_options options = MIDGE_OPTIONS_INIT;
    options.max_memory = MAX_MEMORY;
    options.random_seed = 1;
    contest all = {traits_of(midge_model_file(model))};
    midge_options plain = options;
    plain.backends = "reference";
    plain.keep_all_tensors = all.traits.has_floats;
    all.reference = subject_on_heap(model, &plain);
    midge_entry entry;
    if (all.reference.net && midge_model_entry(model, NULL, &entry, NULL) == MIDGE_OK) {
        all.comparison = (comparison){entry.subgraph, all.reference.net};
        options.overwrite_inputs = random_between(&seed, 0, 1);
        start_cpu(&all, model, options, &seed);
        start_mcu(&all, model, options, &seed);
        run_contest(&all, seed);
    }
    subject_free(&all.reference);
    subject_free(&all.cpu.subject);
    subject_free(&all.kept.subject);
    subject_free(&all.rewritten.subject);
    subject_free(&all.mcu.subject);
    midge_model_free(model);
    return 0;
}
