// Runs the nodes of a model that belong to kernels written for TFLite Micro.
//
// Each such node is initialised and prepared once, from the file, before Midge plans the model.
// Midge then sees each kernel as a custom operator, which only reports the output shapes and the
// scratch size that are already known, and invokes the kernel.

#ifndef TENSORFLOW_LITE_MICRO_MODEL_KERNELS_H_
#define TENSORFLOW_LITE_MICRO_MODEL_KERNELS_H_

#include "midge/custom.h"
#include "tensorflow/lite/micro/checked_model.h"
#include "tensorflow/lite/micro/kernel_nodes.h"
#include "tensorflow/lite/schema/schema_utils.h"

namespace midge_micro {

inline const TFLMRegistration *FindNamed(const TFLMRegistration *entries, size_t count,
                                         const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (entries[i].custom_name && strcmp(entries[i].custom_name, name) == 0)
            return &entries[i];
    }
    return nullptr;
}

class ModelKernels {
  public:
    // What a resolver holds. `customs` is null, or ended by null.
    struct Operators {
        const TFLMRegistration *entries;
        size_t count;
        const midge_custom_operator *const *customs;
    };

    // Makes the object in the arena. On failure it logs why, and returns null.
    static ModelKernels *Start(const tflite::Model *model, const Operators &operators,
                               tflite::MicroAllocator *allocator, void **external,
                               midge_error &error) {
        if (!IsSound(model, LargestSizeAt(model), error))
            return nullptr;
        void *place = allocator->Allocate(sizeof(ModelKernels), alignof(ModelKernels));
        auto *self = place ? new (place) ModelKernels(allocator, external) : nullptr;
        if (!self || !self->ReadNodes(model, operators, allocator) ||
            !self->ListOperators(operators, allocator)) {
            MicroPrintf("the arena has no room for the nodes of the kernels");
            return nullptr;
        }
        if (self->InitAndPrepare())
            return self;
        self->Free();
        return nullptr;
    }

    // For midge_options: the resolver's custom operators, and one for each kernel in use.
    const midge_custom_operator *const *custom_operators() const {
        return list_;
    }

    // The status of the kernel that ended the last run, or kTfLiteOk. Reading it clears it.
    TfLiteStatus TakeFailure() {
        const TfLiteStatus status = failure_;
        failure_ = kTfLiteOk;
        return status;
    }

    void Reset() {
        for (Node *node = first_; node; node = node->next)
            context_.Call(node->own, node->own.kernel->reset);
    }

    void Free() {
        for (Node *node = first_; node && node->is_initialised; node = node->next)
            context_.Call(node->own, node->own.kernel->free);
    }

  private:
    struct Node {
        KernelNode own;
        uint32_t subgraph;
        uint32_t number;
        bool is_initialised;
        Node *next;
    };

    // The parameters of a kernel's custom operator.
    struct Params {
        Node *node;
    };

    ModelKernels(tflite::MicroAllocator *allocator, void **external)
        : context_(allocator, external) {
    }

    // Some toolchains have no <new>.
    // NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp)
    static void *operator new(size_t, void *place) {
        return place;
    }

    // Starting ------------------------------------------------------------------------------------

    bool HasNodeOf(const TFLMRegistration *kernel) const {
        const Node *node = first_;
        while (node && node->own.kernel != kernel)
            node = node->next;
        return node != nullptr;
    }

    bool ListOperators(const Operators &operators, tflite::MicroAllocator *allocator) {
        const midge_custom_operator *const *custom = operators.customs;
        const midge_custom_operator **end = list_ =
            allocator->AllocateZeroed<const midge_custom_operator *>(operators.count + 1);
        if (!end)
            return false;
        while (custom && *custom)
            *end++ = *custom++;
        for (size_t i = 0; i < operators.count; i++) {
            if (!HasNodeOf(&operators.entries[i]))
                continue;
            auto *own = allocator->AllocateZeroed<midge_custom_operator>(1);
            if (!own)
                return false;
            own->size = sizeof *own;
            own->name = operators.entries[i].custom_name;
            own->params_bytes = sizeof(Params);
            own->user = this;
            own->prepare = Report;
            own->run = Run;
            *end++ = own;
        }
        return true;
    }

    static const TFLMRegistration *
    KernelOf(const tflite::Model *model, const tflite::Operator *node, const Operators &operators) {
        const tflite::OperatorCode *code = model->operator_codes()->Get(node->opcode_index());
        if (tflite::GetBuiltinCode(code) != tflite::BuiltinOperator_CUSTOM || !code->custom_code())
            return nullptr;
        const TFLMRegistration *entry =
            FindNamed(operators.entries, operators.count, code->custom_code()->c_str());
        return entry && entry->invoke ? entry : nullptr;
    }

    bool ReadNodes(const tflite::Model *model, const Operators &operators,
                   tflite::MicroAllocator *allocator) {
        Node **link = &first_;
        for (uint32_t index = 0; index < model->subgraphs()->size(); index++) {
            const tflite::SubGraph *subgraph = model->subgraphs()->Get(index);
            NodeReader reader(model, subgraph, allocator);
            for (uint32_t i = 0; i < tflite::flat::SizeOf(subgraph->operators()); i++) {
                const tflite::Operator *from = subgraph->operators()->Get(i);
                const TFLMRegistration *kernel = KernelOf(model, from, operators);
                if (!kernel)
                    continue;
                Node *node = *link = allocator->AllocateZeroed<Node>(1);
                if (!node || !reader.Read(from, node->own))
                    return false;
                node->own.kernel = kernel;
                node->subgraph = index;
                node->number = i;
                link = &node->next;
            }
        }
        return true;
    }

    bool InitAndPrepare() {
        for (Node *node = first_; node; node = node->next) {
            if (context_.Init(node->own) != kTfLiteOk)
                return Blame(*node, "init");
            node->is_initialised = true;
        }
        for (Node *node = first_; node; node = node->next) {
            if (context_.Prepare(node->own) != kTfLiteOk)
                return Blame(*node, "prepare");
            PassOnShapes(*node);
        }
        return true;
    }

    static bool Blame(const Node &node, const char *function) {
        MicroPrintf("node %u (%s) of subgraph %u failed in %s", static_cast<unsigned>(node.number),
                    node.own.kernel->custom_name, static_cast<unsigned>(node.subgraph), function);
        return false;
    }

    // A kernel may give an output another shape than the file's. Later kernels then see that shape.
    static void PassOnShapes(const Node &writer) {
        const TfLiteNode &lists = writer.own.node;
        for (int i = 0; i < lists.outputs->size; i++) {
            const KernelTensor &output = writer.own.tensors[lists.inputs->size + i];
            for (const Node *node = &writer; node && node->subgraph == writer.subgraph;
                 node = node->next)
                TakeShape(node->own, output);
        }
    }

    static void TakeShape(const KernelNode &own, const KernelTensor &from) {
        for (int i = 0; i < own.tensor_count; i++) {
            KernelTensor &tensor = own.tensors[i];
            if (tensor.index == from.index) {
                tensor.full.dims = tensor.eval.dims = from.eval.dims;
                tensor.full.bytes = BytesOf(tensor.full.type, tensor.full.dims);
            }
        }
    }

    // The custom operator -------------------------------------------------------------------------

    static const char *Report(midge_custom_preparation *preparation) {
        const midge_operation *operation = preparation->operation;
        Node *node = static_cast<ModelKernels *>(preparation->user)->first_;
        while (node && (node->subgraph != operation->subgraph ||
                        node->number != static_cast<uint32_t>(operation->node)))
            node = node->next;
        if (!node)
            return "is a builtin operator, but a kernel has its name";

        const KernelTensor *tensor = node->own.tensors;
        for (size_t i = 0; i < operation->input_count; i++, tensor++) {
            if (operation->input(operation, i).bytes != tensor->full.bytes)
                return "has an input whose size is not the file's, or that holds strings";
        }
        for (size_t i = 0; i < operation->output_count; i++, tensor++)
            preparation->output_shapes[i] = ShapeOf(tensor->full.dims);
        // Midge aligns scratch memory to 8 bytes, so 8 more leave room to align it to 16.
        preparation->scratch_bytes = node->own.scratch_bytes ? node->own.scratch_bytes + 8 : 0;
        static_cast<Params *>(preparation->params)->node = node;
        return nullptr;
    }

    static const char *Run(const midge_custom_call *call) {
        auto *self = static_cast<ModelKernels *>(call->user);
        KernelNode &own = static_cast<const Params *>(call->params)->node->own;
        for (size_t i = 0; i < call->input_count + call->output_count; i++) {
            const midge_tensor &tensor =
                i < call->input_count ? call->inputs[i] : call->outputs[i - call->input_count];
            own.tensors[i].full.data.data = own.tensors[i].eval.data.data = tensor.data;
        }
        if (own.scratch_bytes)
            own.scratch = tflite::AlignPointerUp(static_cast<uint8_t *>(call->scratch),
                                                 tflite::MicroArenaBufferAlignment());
        self->failure_ = self->context_.Invoke(own);
        return self->failure_ == kTfLiteOk ? nullptr : "the kernel failed in invoke";
    }

    tflite::MicroContext context_;
    const midge_custom_operator **list_ = nullptr;
    Node *first_ = nullptr;
    TfLiteStatus failure_ = kTfLiteOk;
};

} // namespace midge_micro

#endif
