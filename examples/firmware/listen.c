// Says which word is in sound.raw: a second of 16-bit samples at 16 kHz. Two compiled models do the
// work. One turns each 30 ms of sound into features, and the other classifies 49 sets of those.

#include <string.h>

#include "board.h"
#include "front_end.h"
#include "speech.h"

enum {
    WINDOW_BYTES = FRONT_END_INPUT_0_BYTES,
    STEP_BYTES = WINDOW_BYTES / 3 * 2, // A window starts every 20 ms.
    FEATURE_BYTES = FRONT_END_OUTPUT_0_BYTES,
};

static const char *const words[SPEECH_OUTPUT_0_BYTES] = {"silence", "unknown", "yes", "no"};

static bool find_features(intptr_t sound, int8_t *features) {
    static uint8_t window[WINDOW_BYTES];
    for (size_t done = 0; done < SPEECH_INPUT_0_BYTES; done += FEATURE_BYTES) {
        const size_t kept = done ? WINDOW_BYTES - STEP_BYTES : 0;
        memmove(window, window + STEP_BYTES, kept);
        if (!board_read(sound, window + kept, WINDOW_BYTES - kept))
            return false;
        memcpy(front_end_input_0(), window, WINDOW_BYTES);
        if (front_end_invoke())
            return false;
        memcpy(features + done, front_end_output_0(), FEATURE_BYTES);
    }
    return true;
}

int main(void) {
    if (!find_features(board_open("sound.raw", false), speech_input_0()) || speech_invoke()) {
        board_print("sound.raw does not have a second of sound\n");
        return 1;
    }
    const int8_t *scores = speech_output_0();
    size_t best = 0;
    for (size_t i = 1; i < SPEECH_OUTPUT_0_BYTES; i++)
        best = scores[i] > scores[best] ? i : best;
    board_print("heard: ");
    board_print(words[best]);
    board_print("\n");
    return 0;
}
