// A stable delegate that is written with the opaque API. It takes float ADD and MUL, and an IF
// whose branches have nothing else. The tensors are small and all of one shape, and none in a
// branch is a constant.
//
// If its settings have a field `delegate` of 1, it makes its kernel once and not in each Prepare.

#include <string.h>

#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensorflow/lite/c/c_api_opaque.h"
#include "tensorflow/lite/delegates/utils/experimental/stable_delegate/stable_delegate_interface.h"

// For the tests to read.
TFL_STABLE_DELEGATE_EXPORT int small_delegate_nodes_run;
TFL_STABLE_DELEGATE_EXPORT int small_delegate_kernels_alive;

// Tensor t of subgraph s is kept in register s * TENSORS + t.
enum { SUBGRAPHS = 3, TENSORS = 16, ELEMENTS = 18, INSTRUCTIONS = 32, COPY = -1, ALWAYS = -1 };

typedef struct {
    int code, a, b, result;
    int condition; // ALWAYS, or the tensor that must have the value `branch`.
    bool branch;
} instruction;

typedef struct {
    int count;
    instruction program[INSTRUCTIONS];
    float registers[SUBGRAPHS * TENSORS][ELEMENTS];
} kernel;

// Compiling ---------------------------------------------------------------------------------------

typedef struct {
    TfLiteOpaqueNode *node;
    int code;
} operation;

static operation operation_at(TfLiteOpaqueContext *context, int index) {
    operation found = {NULL, kTfLiteBuiltinCustom};
    TfLiteOperator *op;
    if (TfLiteOpaqueContextGetNodeAndRegistration(context, index, &found.node, &op) == kTfLiteOk)
        found.code = (int)TfLiteOperatorGetBuiltInCode(op);
    return found;
}

static void emit(kernel *self, instruction guard, int code, int a, int b, int result) {
    self->program[self->count++] = (instruction){code, a, b, result, guard.condition, guard.branch};
}

static void emit_node(kernel *self, instruction guard, operation source, int base) {
    emit(self, guard, source.code, base + TfLiteOpaqueNodeGetInputTensorIndex(source.node, 0),
         base + TfLiteOpaqueNodeGetInputTensorIndex(source.node, 1),
         base + TfLiteOpaqueNodeGetOutputTensorIndex(source.node, 0));
}

static TfLiteStatus emit_branch(kernel *self, TfLiteOpaqueContext *context,
                                const TfLiteOpaqueNode *node, bool branch) {
    const TfLiteIfParams *params = TfLiteOpaqueNodeGetBuiltinData(node);
    const int subgraph = branch ? params->then_subgraph_index : params->else_subgraph_index;
    const int base = subgraph * TENSORS, *ports;
    const instruction guard = {.condition = TfLiteOpaqueNodeGetInputTensorIndex(node, 0), branch};
    TfLiteOpaqueContext *called;
    TfLiteIntArray *plan;
    int count;
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextAcquireSubgraphContext(context, subgraph, &called));
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextGetInputs(called, &ports, &count));
    for (int i = 0; i < count; i++)
        emit(self, guard, COPY, TfLiteOpaqueNodeGetInputTensorIndex(node, 1 + i), 0,
             base + ports[i]);
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextGetExecutionPlan(called, &plan));
    for (int i = 0; i < plan->size; i++)
        emit_node(self, guard, operation_at(called, plan->data[i]), base);
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextGetOutputs(called, &ports, &count));
    for (int i = 0; i < count; i++)
        emit(self, guard, COPY, base + ports[i], 0, TfLiteOpaqueNodeGetOutputTensorIndex(node, i));
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextMarkSubgraphAsDelegationSkippable(context, subgraph));
    return TfLiteOpaqueContextReleaseSubgraphContext(context, subgraph);
}

// The kernel --------------------------------------------------------------------------------------

static void *init(TfLiteOpaqueContext *context, const char *buffer, size_t length) {
    (void)length;
    const TfLiteOpaqueDelegateParams *params = (const void *)buffer;
    if (params->delegate_data != TfLiteOpaqueDelegateGetData(params->delegate))
        abort();
    kernel *self = calloc(1, sizeof *self);
    for (int i = 0; i < params->nodes_to_replace->size; i++) {
        const operation source = operation_at(context, params->nodes_to_replace->data[i]);
        if (source.code != kTfLiteBuiltinIf)
            emit_node(self, (instruction){.condition = ALWAYS}, source, 0);
        else if (emit_branch(self, context, source.node, false) != kTfLiteOk ||
                 emit_branch(self, context, source.node, true) != kTfLiteOk)
            abort();
    }
    small_delegate_kernels_alive++;
    return self;
}

static void free_kernel(TfLiteOpaqueContext *context, void *self) {
    (void)context;
    free(self);
    small_delegate_kernels_alive--;
}

// Every output gets the shape of the last float input.
static TfLiteStatus prepare(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
    const TfLiteOpaqueTensor *model = NULL;
    for (int i = 0; i < TfLiteOpaqueNodeNumberOfInputs(node); i++) {
        const TfLiteOpaqueTensor *input = TfLiteOpaqueNodeGetInput(context, node, i);
        model = TfLiteOpaqueTensorType(input) == kTfLiteFloat32 ? input : model;
    }
    TF_LITE_OPAQUE_ENSURE(context, TfLiteOpaqueTensorByteSize(model) <= sizeof(float[ELEMENTS]));
    for (int i = 0; i < TfLiteOpaqueNodeNumberOfOutputs(node); i++) {
        TfLiteIntArray *dims = TfLiteIntArrayCreate(TfLiteOpaqueTensorNumDims(model));
        for (int axis = 0; axis < dims->size; axis++)
            dims->data[axis] = TfLiteOpaqueTensorDim(model, axis);
        TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextResizeTensor(
            context, TfLiteOpaqueNodeGetOutput(context, node, i), dims));
    }
    return kTfLiteOk;
}

static TfLiteStatus invoke(TfLiteOpaqueContext *context, TfLiteOpaqueNode *node) {
    kernel *self = TfLiteOpaqueNodeGetUserData(node);
    const int *ports;
    int count;
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueNodeInputs(node, &ports, &count));
    for (int i = 0; i < count; i++) {
        const TfLiteOpaqueTensor *input = TfLiteOpaqueContextGetOpaqueTensor(context, ports[i]);
        TF_LITE_ENSURE_STATUS(TfLiteOpaqueTensorCopyToBuffer(input, self->registers[ports[i]],
                                                             TfLiteOpaqueTensorByteSize(input)));
    }
    for (const instruction *each = self->program; each < self->program + self->count; each++) {
        if (each->condition != ALWAYS &&
            *(const char *)self->registers[each->condition] != each->branch)
            continue;
        const float *a = self->registers[each->a], *b = self->registers[each->b];
        for (int i = 0; i < ELEMENTS; i++)
            self->registers[each->result][i] = each->code == COPY                ? a[i]
                                               : each->code == kTfLiteBuiltinAdd ? a[i] + b[i]
                                                                                 : a[i] * b[i];
        small_delegate_nodes_run += each->code != COPY;
    }
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueNodeOutputs(node, &ports, &count));
    for (int i = 0; i < count; i++) {
        TfLiteOpaqueTensor *output = TfLiteOpaqueContextGetOpaqueTensor(context, ports[i]);
        TF_LITE_ENSURE_STATUS(TfLiteOpaqueTensorCopyFromBuffer(output, self->registers[ports[i]],
                                                               TfLiteOpaqueTensorByteSize(output)));
    }
    return kTfLiteOk;
}

static TfLiteOperator *make_kernel(void) {
    TfLiteOperator *op = TfLiteOperatorCreate(kTfLiteBuiltinDelegate, "stable", 1, NULL);
    TfLiteOperatorSetInit(op, init);
    TfLiteOperatorSetFree(op, free_kernel);
    TfLiteOperatorSetPrepare(op, prepare);
    TfLiteOperatorSetInvoke(op, invoke);
    return op;
}

// The delegate ------------------------------------------------------------------------------------

typedef struct {
    TfLiteOperator *only_kernel;
} delegate_data;

static TfLiteStatus claim(TfLiteOpaqueContext *context, TfLiteOpaqueDelegate *delegate,
                          void *data) {
    TfLiteIntArray *plan;
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextGetExecutionPlan(context, &plan));
    TfLiteIntArray *claimed = TfLiteIntArrayCopy(plan);
    claimed->size = 0;
    for (int i = 0; i < plan->size; i++) {
        const int code = operation_at(context, plan->data[i]).code;
        if (code == kTfLiteBuiltinAdd || code == kTfLiteBuiltinMul || code == kTfLiteBuiltinIf)
            claimed->data[claimed->size++] = plan->data[i];
    }
    TfLiteOperator *op = ((delegate_data *)data)->only_kernel;
    const TfLiteStatus status = TfLiteOpaqueContextReplaceNodeSubsetsWithDelegateKernels(
        context, op ? op : make_kernel(), claimed, delegate);
    TfLiteIntArrayFree(claimed);
    return status;
}

// Reads the first field of a FlatBuffers table, an int32.
static int32_t first_field(const char *table) {
    const uint16_t *vtable = (const void *)(table - *(const int32_t *)(const void *)table);
    return vtable[0] > 4 && vtable[2] ? *(const int32_t *)(const void *)(table + vtable[2]) : 0;
}

static TfLiteOpaqueDelegate *create(const void *settings) {
    const int32_t kind = settings ? first_field(settings) : 0;
    if (kind > 1)
        return NULL;
    delegate_data *data = malloc(sizeof *data);
    data->only_kernel = kind ? make_kernel() : NULL;
    return TfLiteOpaqueDelegateCreate(&(TfLiteOpaqueDelegateBuilder){
        data, claim, .flags = kTfLiteDelegateFlagsAllowDynamicTensors});
}

static void destroy(TfLiteOpaqueDelegate *delegate) {
    free(TfLiteOpaqueDelegateGetData(delegate));
    TfLiteOpaqueDelegateDelete(delegate);
}

const TfLiteStableDelegate TFL_TheStableDelegate = {
    TFL_STABLE_DELEGATE_ABI_VERSION, "stable", "1",
    &(const TfLiteOpaqueDelegatePlugin){create, destroy}};
