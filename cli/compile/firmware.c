#include "compile/firmware.h"

#include "profile/peak.h"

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

// Writes the part of a refusal that names the node at which the arena is fullest, if there is one.
static void name_fullest_layer(const midge_firmware *firmware, char *text, size_t size) {
    midge_entry entry;
    midge_arena arena = {0};
    if (midge_model_entry(firmware->model, firmware->options.signature, &entry, NULL) == MIDGE_OK &&
        midge_firmware_arena(firmware->model, &firmware->options, &arena, NULL) == MIDGE_OK &&
        arena.count && arena.nodes) {
        const uint32_t fullest = peak_find(&arena).node;
        const midge_file_node node = midge_file_node_at(&entry.subgraph, fullest);
        snprintf(text, size, "because of node %u (%.64s), ", (unsigned)fullest,
                 midge_opcode_name(midge_file_opcode(entry.subgraph.file, node.opcode_index)));
    }
    midge_arena_free(&arena);
}

cli_status firmware_check_ram(const cli_options *options, const midge_firmware *firmware) {
    if (!options->max_ram || firmware->ram_bytes <= options->max_ram)
        return CLI_OK;
    char layer[160] = "";
    name_fullest_layer(firmware, layer, sizeof layer);
    return fail("the model does not fit in %zu bytes of RAM: %sthe least that it can run in is %zu",
                options->max_ram, layer, firmware->ram_bytes);
}
