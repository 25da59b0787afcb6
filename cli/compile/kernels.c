#include "compile/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "codegen/image.h"
#include "profile/layers.h"
#include "runtime/heap/inspect.h"
#include "text.h"

// On a microcontroller, reference code takes only about 10 times as long as a fast kernel.
#define COSTLY_SHARE_ON_A_CHIP 0.01

// A node with several steps is named by its last.
static midge_status name_kernels(const midge_firmware *firmware, const char **names,
                                 midge_error *error) {
    midge_image image;
    const midge_status status =
        midge_image_make(firmware->model, &firmware->options, firmware->mode, &image, error);
    for (const midge_step *step = status ? NULL : image.plan->steps; step; step = step->next) {
        if (!step->inner_opcode)
            names[step->node] = step->kind->name;
    }
    midge_image_free(&image);
    return status;
}

// An operator such as RESHAPE belongs to `reference`, but takes no time.
static bool has_reference_step(const firmware_kernels *kernels, const char *operator_name) {
    for (uint32_t node = 0; node < layer_count(&kernels->planned); node++) {
        const layer row = layer_at(&kernels->planned, node);
        if (kernels->names[node] && row.is_reference && !strcmp(row.name, operator_name))
            return true;
    }
    return false;
}

midge_status firmware_kernels_find(midge_model *model, const midge_firmware *firmware,
                                   firmware_kernels *kernels, midge_error *error) {
    *kernels = (firmware_kernels){{.model = model}};
    cli_session *planned = &kernels->planned;
    MIDGE_TRY(midge_model_entry(model, firmware->options.signature, &planned->entry, error));
    kernels->names = allocate(layer_count(planned), sizeof *kernels->names);
    MIDGE_TRY(name_kernels(firmware, kernels->names, error));
    MIDGE_TRY(midge_interpreter_create(model, &firmware->options, &planned->interpreter, error));

    kernels->totals = total_operators(planned, NULL);
    for (size_t i = 0; i < kernels->totals.count; i++) {
        operator_total *row = &kernels->totals.rows[i];
        row->is_costly = row->is_costly && row->share >= COSTLY_SHARE_ON_A_CHIP &&
                         has_reference_step(kernels, row->name);
    }
    return MIDGE_OK;
}

void firmware_kernels_free(firmware_kernels *kernels) {
    midge_interpreter_free(kernels->planned.interpreter);
    free(kernels->names);
    free(kernels->totals.rows);
}

void firmware_kernels_print(const firmware_kernels *kernels, const midge_target *target) {
    printf("layers on %s, with the %s kernels\n", target->name, target->kernels);
    for (uint32_t node = 0; node < layer_count(&kernels->planned); node++) {
        const layer row = layer_at(&kernels->planned, node);
        if (!kernels->names[node])
            continue;
        printf("  %6u  ", (unsigned)node);
        text_print_padded(row.name, 28);
        printf("  %-9s  %s\n", row.backend, kernels->names[node]);
    }
    costly_operators_print(&kernels->totals);
}

void firmware_kernels_add_json(const firmware_kernels *kernels, json_t *report) {
    json_t *layers = json_array();
    for (uint32_t node = 0; node < layer_count(&kernels->planned); node++) {
        const layer row = layer_at(&kernels->planned, node);
        json_array_append_new(layers, json_pack("{s:I, s:o, s:s, s:s?}", "node", (json_int_t)node,
                                                "operator", json_from_text(row.name), "backend",
                                                row.backend, "kernel", kernels->names[node]));
    }
    json_object_set_new(report, "layers", layers);
    json_object_set_new(report, "costly_reference", costly_operators_json(&kernels->totals));
}
