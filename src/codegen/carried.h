// The runtime's own sources, which the command carries so that it can put those that a plan needs
// beside it. The build writes these tables: see carry.cmake.

#ifndef MIDGE_CODEGEN_CARRIED_H
#define MIDGE_CODEGEN_CARRIED_H

#include <stddef.h>

typedef struct midge_source {
    const char *path; // As an #include has it.
    const char *text;
    // The headers that it includes, and the files that define the symbols that it uses. They are
    // positions in midge_sources, and -1 ends them.
    const short *needs;
} midge_source;

extern const midge_source midge_sources[];
extern const size_t midge_source_count;
extern const char midge_sources_digest[]; // Of all their texts, as a hexadecimal constant of C.

// Where a kind of step is, as positions in midge_sources.
typedef struct midge_kind_sources {
    const char *name;
    short header;
    short definition;
} midge_kind_sources;

extern const midge_kind_sources midge_carried_kinds[]; // One without a name ends them.

#endif
