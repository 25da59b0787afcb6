// The runtime's source files, embedded ("carried") in the command so that `midge compile` can write
// out the ones that a plan needs. carry.cmake generates these tables.

#ifndef MIDGE_CODEGEN_CARRIED_H
#define MIDGE_CODEGEN_CARRIED_H

#include <stddef.h>

typedef struct midge_source {
    const char *path; // As written in an #include.
    const char *text;
    // The headers that this file includes, and the files that define the symbols that it uses, as
    // indices in midge_sources. The list ends with -1.
    const short *needs;
} midge_source;

extern const midge_source midge_sources[];
extern const size_t midge_source_count;
extern const char midge_sources_digest[]; // A hash of all the sources, as a hexadecimal C literal.

// The files that declare and define a kind of step, as indices in midge_sources.
typedef struct midge_kind_sources {
    const char *name;
    short header;
    short definition;
} midge_kind_sources;

extern const midge_kind_sources midge_carried_kinds[]; // Ends with an entry whose name is NULL.

#endif
