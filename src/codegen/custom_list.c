#include "codegen/custom_list.h"

#include <string.h>

#include "midge/ethos_u.h"
#include "runtime/heap/model.h"

static const midge_custom_operator *const only_ethos_u[] = {&midge_ethos_u, NULL};

const midge_custom_operator *const *midge_default_custom_list(const midge_model *model) {
    for (uint32_t i = 0; i < midge_file_vector(model->file, TFL_MODEL_OPERATOR_CODES).count; i++) {
        const midge_opcode opcode = midge_file_opcode(model->file, i);
        if (opcode.builtin == TFL_OP_CUSTOM && !strcmp(opcode.custom_name, midge_ethos_u.name))
            return only_ethos_u;
    }
    return NULL;
}

bool midge_lists_ethos_u(const midge_firmware *firmware) {
    return firmware->options.custom_operators == only_ethos_u;
}

const char *midge_print_custom_list(const midge_writer *out) {
    if (!midge_lists_ethos_u(out->firmware))
        return "midge_custom_operators";
    midge_print(
        out,
        "\nstatic const midge_custom_operator *const only_ethos_u[] = {&midge_ethos_u, NULL};\n");
    return "only_ethos_u";
}
