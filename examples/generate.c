// Continues a prompt with a language model. Both are token numbers, since C has no tokenizer here.
//
//     generate model.litertlm 1 6403 1980 253 655

#include <midge/generate.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_PROMPT_TOKENS = 1000, MOST_REPLY_TOKENS = 20 };

static midge_status print_reply(midge_generator *generator, midge_error *error) {
    for (int count = 0; count < MOST_REPLY_TOKENS; count++) {
        int32_t token;
        const midge_status status = midge_generator_next(generator, &token, error);
        if (status != MIDGE_OK || token < 0) // A negative token says why the reply has ended.
            return status;
        printf("%d\n", (int)token);
    }
    return MIDGE_OK;
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 2 + MOST_PROMPT_TOKENS) {
        fputs("usage: generate MODEL TOKEN...\n", stderr);
        return 2;
    }
    int32_t prompt[MOST_PROMPT_TOKENS];
    for (int i = 2; i < argc; i++)
        prompt[i - 2] = (int32_t)strtol(argv[i], NULL, 10);

    midge_options threads = MIDGE_OPTIONS_INIT;
    threads.threads = 2;
    const midge_generator_options options = {sizeof options, .interpreter = &threads};
    midge_error error;
    midge_lm *lm = NULL;
    midge_generator *generator = NULL;
    const bool has_failed =
        midge_lm_open(argv[1], &lm, &error) ||
        midge_generator_create(lm, &options, &generator, &error) ||
        midge_generator_start(generator, prompt, (size_t)argc - 2, NULL, &error) ||
        print_reply(generator, &error);
    if (has_failed)
        fprintf(stderr, "%s\n", error.message);
    midge_generator_free(generator);
    midge_lm_free(lm);
    return has_failed;
}
