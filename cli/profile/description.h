// What a model's author has put beside its graph: the metadata, and the files packed after it.

#ifndef MIDGE_CLI_PROFILE_DESCRIPTION_H
#define MIDGE_CLI_PROFILE_DESCRIPTION_H

#include "format/metadata.h"
#include "json.h"

// The model's name, description, version, author and licence. Prints only those that it has.
void description_print(const midge_metadata *metadata);
json_t *description_json(const midge_metadata *metadata);

// What the metadata says of an input or output, as indented lines.
void description_print_port(const midge_tensor_metadata *port);
json_t *description_port_json(const midge_tensor_metadata *port);

// Prints nothing if there are no packed files.
void description_print_files(const midge_model *model);
json_t *description_files_json(const midge_model *model);

#endif
