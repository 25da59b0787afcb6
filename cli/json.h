// Helpers for --json output: values that Jansson would reject, and code that all commands share.

#ifndef MIDGE_CLI_JSON_H
#define MIDGE_CLI_JSON_H

#include <jansson.h>

#include "status.h"

// Makes Jansson exit the program when out of memory, so that building a value needs no checks.
void json_start(void);

json_t *json_from_text(const char *text); // Any bytes. NULL becomes null.
json_t *json_from_real(double value);     // NaN and the infinities become null.
json_t *json_from_shape(const midge_shape *shape);

// These print a value on one line, and free it.
void json_write(FILE *stream, json_t *value);
void json_print(json_t *value);

#endif
