// The report's two charts, as SVG. Both have the nodes along the bottom, at the same places.

#ifndef MIDGE_CLI_PROFILE_CHARTS_H
#define MIDGE_CLI_PROFILE_CHARTS_H

#include "profile/page.h"

void charts_write_costs(FILE *stream, const page_facts *facts);
void charts_write_arena(FILE *stream, const page_facts *facts);

#endif
