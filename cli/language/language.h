// `midge info` and `midge bench` for a language model as a whole. With --signature, they treat it
// as any other model.

#ifndef MIDGE_CLI_LANGUAGE_LANGUAGE_H
#define MIDGE_CLI_LANGUAGE_LANGUAGE_H

#include "options.h"

cli_status language_info(const cli_options *options);
cli_status language_bench(const cli_options *options);

#endif
