// midge compile: a model as C sources for firmware.

#include <stdlib.h>

#include "commands/commands.h"
#include "compile/compile_folder.h"
#include "compile/firmware.h"
#include "compile/kernels.h"
#include "json.h"
#include "open_model.h"
#include "text.h"

static void report(const cli_options *options, const midge_firmware *firmware,
                   const firmware_kernels *kernels, json_t *names) {
    if (options->json) {
        json_t *object = json_pack("{s:o, s:s, s:s, s:I, s:I, s:O}", "model",
                                   json_from_text(options->model), "target", options->target->name,
                                   "mode", options->for_interpreter ? "interpreter" : "compiled",
                                   "ram_bytes", (json_int_t)firmware->ram_bytes, "weight_bytes",
                                   (json_int_t)firmware->constant_bytes, "files", names);
        firmware_kernels_add_json(kernels, object);
        json_print(object);
        return;
    }
    firmware_kernels_print(kernels, options->target);
    printf("\nWrote %zu files for %s to ", json_array_size(names), options->target->name);
    text_print(stdout, options->output);
    printf(". Build all the .c files%s, and include %s.h.\n",
           options->for_interpreter ? " with Midge" : "", options->name);
    printf("  %10zu  bytes of RAM, apart from the stack\n", firmware->ram_bytes);
    printf("  %10zu  bytes of flash for %s\n", firmware->constant_bytes,
           options->for_interpreter ? "the model" : "weights");
}

static cli_status compile(cli_options *options, midge_model *model) {
    const midge_mode mode = options->for_interpreter ? MIDGE_MODE_INTERPRETER : MIDGE_MODE_COMPILED;
    midge_firmware firmware;
    midge_error error;
    if (firmware_fit(options, model, mode, &firmware, &error))
        return fail_with(&error);
    CLI_TRY(firmware_check_ram(options, &firmware));

    json_t *names = json_array();
    firmware_kernels kernels;
    midge_status status = firmware_kernels_find(model, &firmware, &kernels, &error);
    if (status == MIDGE_OK)
        status = compile_folder_write(options->output, &firmware, options->name, &options->target,
                                      names, &error);
    if (status == MIDGE_OK)
        report(options, &firmware, &kernels, names);
    firmware_kernels_free(&kernels);
    json_decref(names);
    return status == MIDGE_OK ? CLI_OK : fail_with(&error);
}

cli_status command_compile(const cli_options *given) {
    if (given->input_count)
        return fail_usage("compile takes one model, but was also given %s", given->inputs[0]);
    if (!given->output)
        return fail_usage("compile needs a folder to write to: give it with -o DIR");
    cli_options options = *given;
    midge_model *model;
    void *extracted;
    cli_status status = open_model(&options, &model, &extracted);
    if (status == CLI_OK)
        status = compile(&options, model);
    midge_model_free(model);
    free(extracted);
    return status;
}
