#include "open_model.h"

#include "base/error.h"

midge_status open_model(const cli_options *options, midge_model **model, midge_error *error) {
    MIDGE_TRY(midge_model_open(options->model, model, error));
    if (!options->weights_folder && !options->allow_outside_weights)
        return MIDGE_OK;
    return midge_model_find_weights(*model, options->weights_folder, options->allow_outside_weights,
                                    error);
}
