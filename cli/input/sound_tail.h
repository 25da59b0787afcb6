// The tags around a sound, and what else follows the last sample that its header counts.

#ifndef MIDGE_CLI_INPUT_SOUND_TAIL_H
#define MIDGE_CLI_INPUT_SOUND_TAIL_H

#include "input/source.h"

typedef enum sound_tail {
    TAIL_METADATA,    // Chunks, tags, a little padding, or nothing.
    TAIL_SECOND_FILE, // Another WAV or AIFF file, or an MP3 after its tag.
    TAIL_OTHER_BYTES, // Such as more samples.
} sound_tail;

// The size of the ID3v2 tag at `offset`, or 0 if there is none.
uint64_t sound_tag_bytes(input_source *source, uint64_t offset);

// Classifies the bytes from `offset` on. Chunk lengths are big-endian in AIFF, and little-endian in
// WAV.
sound_tail sound_tail_find(input_source *source, uint64_t offset, bool is_big_endian);

#endif
