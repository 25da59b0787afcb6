#ifndef MIDGE_CLI_COMMANDS_COMMANDS_H
#define MIDGE_CLI_COMMANDS_COMMANDS_H

#include "options.h"

cli_status command_run(const cli_options *options);
cli_status command_evaluate(const cli_options *options);
cli_status command_info(const cli_options *options);
cli_status command_bench(const cli_options *options);
cli_status command_report(const cli_options *options);
cli_status command_compare(const cli_options *options);
cli_status command_compile(const cli_options *given);

#endif
