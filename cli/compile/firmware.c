#include "compile/firmware.h"

cli_status firmware_check_options(const cli_options *options) {
    if (options->max_ram && !options->target)
        return fail_usage("--max-ram is for a microcontroller: name one with --target");
    return CLI_OK;
}

midge_status firmware_fit(const cli_options *options, midge_model *model, midge_mode mode,
                          midge_firmware *firmware, midge_error *error) {
    return midge_fit_firmware(model, &options->interpreter, mode,
                              options->max_ram ? options->max_ram : SIZE_MAX, firmware, error);
}

cli_status firmware_check_ram(const cli_options *options, const midge_firmware *firmware) {
    if (!options->max_ram || firmware->ram_bytes <= options->max_ram)
        return CLI_OK;
    return fail("the model does not fit in %zu bytes of RAM: the least that it can run in is %zu",
                options->max_ram, firmware->ram_bytes);
}
