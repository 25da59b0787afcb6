// Shows a comparison that has been judged: as text, as JSON, or as a web page.

#ifndef MIDGE_CLI_COMPARE_FINDINGS_H
#define MIDGE_CLI_COMPARE_FINDINGS_H

#include "compare/comparison.h"

// The two sides and their inputs. Call it after the first run.
void findings_print_heading(const comparison *job);

void findings_print(const comparison *job);

// Takes ownership of `inputs`.
json_t *findings_json(const comparison *job, json_t *inputs);

// A folder_write_file callback. `job` is a comparison.
void findings_write_page(FILE *stream, const void *job);

#endif
