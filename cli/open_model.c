#include "open_model.h"

#include <stdlib.h>

#include "base/error.h"
#include "bundle.h"
#include "midge/generate.h"
#include "os/os.h"
#include "runtime/heap/inspect.h"

bool is_language_container(const char *path) {
    uint8_t start[8];
    if (midge_read_part(path, 0, sizeof start, start, NULL, NULL) != MIDGE_OK)
        return false;
    const midge_lm_format format = midge_lm_format_of(start, sizeof start);
    return format == MIDGE_LM_LITERTLM || (format == MIDGE_LM_TASK && !is_bundle(path));
}

static midge_status open_main_model(const cli_options *options, midge_model **model,
                                    midge_error *error) {
    midge_lm *lm;
    MIDGE_TRY(midge_lm_open(options->model, &lm, error));
    const midge_lm_section section = *midge_lm_describe(lm)->main_model;
    midge_lm_free(lm);
    if (!options->interpreter.signature)
        return midge_fail(
            error, MIDGE_ERROR_ARGUMENT,
            "%.*s is a language model: use midge-chat, or choose a part of it such as "
            "--signature decode",
            MIDGE_PATH_IN_MESSAGE, options->model);
    return midge_model_open_part(options->model, section.offset, section.size, model, error);
}

static cli_status open_bundled_model(const char *bundle, const char *path, midge_model **model,
                                     void **extracted) {
    midge_mapping content;
    const cli_status status = bundle_extract(bundle, path, &content);
    *extracted = content.bytes;
    CLI_TRY(status);
    midge_error error;
    return midge_model_from_bytes(content.bytes, content.size, model, &error)
               ? fail("%s: %s", path, error.message)
               : CLI_OK;
}

static cli_status open_own_file(const cli_options *options, midge_model **model) {
    midge_error error;
    const midge_status status = is_language_container(options->model)
                                    ? open_main_model(options, model, &error)
                                    : midge_model_open(options->model, model, &error);
    return status == MIDGE_OK ? CLI_OK : fail_with(&error);
}

cli_status open_model(const cli_options *options, midge_model **model, void **extracted) {
    *model = NULL;
    *extracted = NULL;
    char *bundle = bundle_in_path(options->model);
    const cli_status status = bundle ? open_bundled_model(bundle, options->model, model, extracted)
                                     : open_own_file(options, model);
    free(bundle);
    if (status != CLI_OK || (!options->weights_folder && !options->allow_outside_weights))
        return status;
    midge_error error;
    return midge_model_find_weights(*model, options->weights_folder, options->allow_outside_weights,
                                    &error)
               ? fail_with(&error)
               : CLI_OK;
}

midge_metadata open_metadata(const midge_model *model, const char *path) {
    midge_metadata metadata;
    midge_error error;
    if (midge_metadata_read(midge_model_file(model), &metadata, &error))
        complain("%s: going on without metadata: %s", path, error.message);
    return metadata;
}
