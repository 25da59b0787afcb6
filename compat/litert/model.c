// Opening and freeing a model.

#include "model.h"

#include <stdio.h>
#include <stdlib.h>

#include "midge/binding.h"
#include "support.h"

// An input or output of a signature, or of the subgraph itself if `key` is NULL.
static midge_tensor port_at(const midge_model *model, size_t subgraph, const char *key, int side,
                            size_t position) {
    if (key)
        return (side == LRT_INPUTS ? midge_model_input : midge_model_output)(model, key, position);
    const int32_t index = (side == LRT_INPUTS ? midge_subgraph_input
                                              : midge_subgraph_output)(model, subgraph, position);
    return midge_subgraph_tensor(model, subgraph, index).tensor;
}

static bool read_tensor(const midge_model *model, size_t subgraph, midge_tensor port,
                        LiteRtTensor tensor) {
    tensor->alias = port.name;
    tensor->declared = midge_subgraph_tensor(model, subgraph, port.index);
    const size_t count = tensor->declared.scale_count;
    if (count < 2)
        return true;
    tensor->scales = calloc(count, sizeof *tensor->scales);
    tensor->zero_points = calloc(count, sizeof *tensor->zero_points);
    if (tensor->scales && tensor->zero_points)
        midge_subgraph_scales(model, subgraph, port.index, tensor->scales, tensor->zero_points);
    return tensor->scales && tensor->zero_points;
}

static LiteRtStatus read_ports(const midge_model *model, size_t subgraph, const char *key,
                               lrt_ports ports[LRT_SIDES]) {
    for (int side = 0; side < LRT_SIDES; side++) {
        size_t count = 0;
        while (port_at(model, subgraph, key, side, count).index >= 0)
            count++;
        ports[side].items = calloc(count + 1, sizeof *ports[side].items);
        if (!ports[side].items)
            return LRT_NO_MEMORY;
        ports[side].count = count;
        for (size_t i = 0; i < count; i++) {
            if (!read_tensor(model, subgraph, port_at(model, subgraph, key, side, i),
                             &ports[side].items[i]))
                return LRT_NO_MEMORY;
        }
    }
    return kLiteRtStatusOk;
}

static void free_ports(const lrt_ports ports[LRT_SIDES]) {
    for (int side = 0; side < LRT_SIDES; side++) {
        for (size_t i = 0; i < ports[side].count; i++) {
            free(ports[side].items[i].scales);
            free(ports[side].items[i].zero_points);
        }
        free(ports[side].items);
    }
}

static LiteRtStatus read_subgraphs(LiteRtModel self) {
    size_t count = 1;
    while (midge_subgraph_name(self->model, count))
        count++;
    self->subgraphs = calloc(count, sizeof *self->subgraphs);
    if (!self->subgraphs)
        return LRT_NO_MEMORY;
    self->subgraph_count = count;
    for (size_t i = 0; i < count; i++) {
        self->subgraphs[i].name = midge_subgraph_name(self->model, i);
        LRT_TRY(read_ports(self->model, i, NULL, self->subgraphs[i].ports));
    }
    return kLiteRtStatusOk;
}

static LiteRtStatus read_signatures(LiteRtModel self) {
    size_t count = 1;
    while (midge_model_signature(self->model, count))
        count++;
    self->signatures = calloc(count, sizeof *self->signatures);
    if (!self->signatures)
        return LRT_NO_MEMORY;
    self->signature_count = count;
    for (size_t i = 0; i < count; i++) {
        const char *key = midge_model_signature(self->model, i);
        const int32_t subgraph = midge_signature_subgraph(self->model, key);
        if (subgraph < 0)
            return lrt_fail(NULL, kLiteRtStatusErrorInvalidFlatbuffer,
                            "signature %zu names a subgraph or tensor that does not exist", i);
        self->signatures[i] =
            (struct LiteRtSignatureT){key, (size_t)subgraph, &self->subgraphs[subgraph]};
        LRT_TRY(read_ports(self->model, (size_t)subgraph, key, self->signatures[i].ports));
    }
    return kLiteRtStatusOk;
}

// `if_damaged` is the status for a file that is not a valid model.
static LiteRtStatus report_failure(const midge_error *error, LiteRtStatus if_damaged) {
    lrt_report(NULL, error->message);
    if (error->status == MIDGE_ERROR_MEMORY)
        return LRT_NO_MEMORY;
    return error->status == MIDGE_ERROR_SYSTEM ? kLiteRtStatusErrorFileIO : if_damaged;
}

// Takes over `opened`.
static LiteRtStatus wrap_model(midge_model *opened, LiteRtModel *model) {
    LiteRtModel self = calloc(1, sizeof *self);
    if (!self) {
        midge_model_free(opened);
        return LRT_NO_MEMORY;
    }
    atomic_init(&self->references, 1);
    self->model = opened;
    LiteRtStatus status = read_subgraphs(self);
    if (status == kLiteRtStatusOk)
        status = read_signatures(self);
    if (status == kLiteRtStatusOk)
        *model = self;
    else
        LiteRtDestroyModel(self);
    return status;
}

LiteRtStatus LiteRtCreateModelFromFile(LiteRtEnvironment environment, const char *path,
                                       LiteRtModel *model) {
    (void)environment;
    LRT_REQUIRE(path && model);
    midge_model *opened;
    midge_error error;
    if (midge_model_open(path, &opened, &error) != MIDGE_OK)
        return report_failure(&error, kLiteRtStatusErrorInvalidArgument);
    return wrap_model(opened, model);
}

LiteRtStatus LiteRtCreateModelFromBuffer(LiteRtEnvironment environment, const void *bytes,
                                         size_t size, LiteRtModel *model) {
    (void)environment;
    LRT_REQUIRE(bytes && size && model);
    midge_model *opened;
    midge_error error;
    if (midge_model_from_bytes(bytes, size, &opened, &error) != MIDGE_OK)
        return report_failure(&error, kLiteRtStatusErrorInvalidFlatbuffer);
    return wrap_model(opened, model);
}

LiteRtStatus LiteRtCreateModelFromFd(LiteRtEnvironment environment, int descriptor, size_t offset,
                                     size_t size, LiteRtModel *model) {
    (void)environment;
    LRT_REQUIRE(descriptor >= 0 && size && model);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    midge_model *opened;
    midge_error error;
    if (midge_model_open_part(path, offset, size, &opened, &error) != MIDGE_OK)
        return report_failure(&error, kLiteRtStatusErrorInvalidArgument);
    return wrap_model(opened, model);
}

void LiteRtDestroyModel(LiteRtModel model) {
    if (!model || atomic_fetch_sub(&model->references, 1) > 1)
        return;
    for (size_t i = 0; i < model->signature_count; i++)
        free_ports(model->signatures[i].ports);
    for (size_t i = 0; i < model->subgraph_count; i++)
        free_ports(model->subgraphs[i].ports);
    free(model->signatures);
    free(model->subgraphs);
    midge_model_free(model->model);
    free(model);
}
