// The bytes of an INPUT, whether it is a file, a named pipe or standard input.
//
// A pipe is read only as far as someone asks. Its bytes are kept, and opening the same path again
// gives them again, since `compare` and a .npz need them more than once.

#ifndef MIDGE_CLI_INPUT_SOURCE_H
#define MIDGE_CLI_INPUT_SOURCE_H

#include "os/os.h"
#include "status.h"

typedef struct input_source input_source;

// The path "-" is standard input. This prints nothing: source_check reports a failure.
input_source *source_open(const char *path);
void source_close(input_source *source); // Accepts NULL.

// Reports the first failure to open or read. After a failure, reads act as at the end of the file.
cli_status source_check(const input_source *source);

bool source_is_pipe(const input_source *source);

// Returns fewer than `count` bytes only at the end.
size_t source_read(input_source *source, uint64_t offset, void *bytes, size_t count);

// Whether there are at least `size` bytes.
bool source_reaches(input_source *source, uint64_t size);

// These read a pipe to its end. The content lasts until source_close.
uint64_t source_size(input_source *source);
cli_status source_content(input_source *source, midge_mapping *content);

// Lets a pipe drop its bytes before `offset`, so that memory does not grow with a long sound.
void source_release(input_source *source, uint64_t offset);

#endif
