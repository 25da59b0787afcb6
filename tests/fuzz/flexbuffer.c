// Any bytes as the options of a custom operator.

#include "midge/flexbuffer.h"

#include "base/common.h"
#include "fuzz.h"

enum { MOST_VALUES = 256 }; // A value may contain itself.

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const keys[] = {"", "alpha", "max_detections", "window_size", "\xff"};
    midge_flex queue[MOST_VALUES] = {midge_flex_root((midge_string){(const char *)bytes, size})};
    for (size_t next = 0, end = 1; next < end; next++) {
        const midge_flex value = queue[next];
        int64_t integer;
        double real;
        require(midge_flex_integer(value, &integer) == midge_flex_real(value, &real),
                "a number converts only one way");
        const midge_string text = midge_flex_bytes(value);
        touch(text.bytes, text.size);

        for (size_t i = 0; i < MIDGE_COUNT(keys) && end < MOST_VALUES; i++) {
            queue[end] = midge_flex_find(value, keys[i]);
            end += queue[end].type != 0;
        }
        const uint32_t count = midge_flex_count(value);
        require(!midge_flex_at(value, count).type, "there is a value past the last");
        midge_flex_at(value, count - 1);
        for (uint32_t i = 0; i < count && end < MOST_VALUES; i++)
            queue[end++] = midge_flex_at(value, i);
    }
    return 0;
}
