#include <stdlib.h>

#include "base/error.h"
#include "json.h"
#include "language/language.h"
#include "midge/generate.h"
#include "os/os.h"
#include "profile/timing.h"
#include "text.h"

enum { USUAL_PREFILL = 256, USUAL_DECODE = 128, USUAL_RUNS = 3 };

// Times are in milliseconds.
typedef struct {
    const cli_options *options;
    midge_lm *lm;
    midge_generator *generator;
    uint32_t prefill_tokens, decode_tokens, runs;
    int32_t *prompt;
    double load;
    double first_token; // From opening the file, in the first run.
    double *prefill_times, *decode_times;
} language_job;

// The prefill lasts until the first token has been chosen, and the decode for those after it.
static midge_status time_reply(language_job *job, uint32_t run, midge_error *error) {
    // Each prompt starts differently from the last, so that it finds nothing in the cache.
    const uint64_t vocabulary = (uint64_t)midge_lm_describe(job->lm)->vocabulary_size;
    for (uint32_t i = 0; i < job->prefill_tokens; i++)
        job->prompt[i] = (int32_t)((run + (i + UINT64_C(1)) * 7919) % vocabulary);
    midge_sampling sampling = MIDGE_SAMPLING_INIT;
    sampling.ignore_stop_tokens = true;
    int32_t token;
    const uint64_t start = midge_os_now();
    MIDGE_TRY(
        midge_generator_start(job->generator, job->prompt, job->prefill_tokens, &sampling, error));
    MIDGE_TRY(midge_generator_next(job->generator, &token, error));
    const uint64_t middle = midge_os_now();
    for (uint32_t i = 0; i < job->decode_tokens; i++)
        MIDGE_TRY(midge_generator_next(job->generator, &token, error));
    job->prefill_times[run] = milliseconds(middle - start);
    job->decode_times[run] = milliseconds(midge_os_now() - middle);
    return MIDGE_OK;
}

static cli_status choose_counts(language_job *job) {
    const cli_options *options = job->options;
    const uint32_t context = (uint32_t)midge_lm_describe(job->lm)->context_length;
    job->runs = options->runs ? options->runs : USUAL_RUNS;
    job->prefill_tokens =
        options->prefill ? options->prefill : MIDGE_MIN(USUAL_PREFILL, context / 2);
    job->decode_tokens = options->decode ? options->decode : MIDGE_MIN(USUAL_DECODE, context / 4);
    if ((uint64_t)job->prefill_tokens + job->decode_tokens >= context)
        return fail_usage("--prefill %u and --decode %u must add up to less than the context of %u",
                          (unsigned)job->prefill_tokens, (unsigned)job->decode_tokens,
                          (unsigned)context);
    return CLI_OK;
}

static cli_status measure_language_model(language_job *job) {
    const midge_generator_options options = {sizeof options, &job->options->interpreter};
    midge_error error;
    const uint64_t start = midge_os_now();
    if (midge_lm_open(job->options->model, &job->lm, &error))
        return fail_with(&error);
    CLI_TRY(choose_counts(job));
    if (midge_generator_create(job->lm, &options, &job->generator, &error))
        return fail_with(&error);
    job->load = milliseconds(midge_os_now() - start);
    job->prompt = allocate(job->prefill_tokens, sizeof *job->prompt);
    job->prefill_times = allocate(job->runs, sizeof *job->prefill_times);
    job->decode_times = allocate(job->runs, sizeof *job->decode_times);
    for (uint32_t run = 0; run < job->runs; run++) {
        if (time_reply(job, run, &error))
            return fail_with(&error);
    }
    job->first_token = job->load + job->prefill_times[0];
    return CLI_OK;
}

static double tokens_per_second(uint32_t tokens, double *times, uint32_t runs) {
    return 1e3 * tokens / timing_sort_for_median(times, runs);
}

static void report_language_model(const language_job *job) {
    const uint32_t threads = job->options->interpreter.threads;
    const double prefill = tokens_per_second(job->prefill_tokens, job->prefill_times, job->runs);
    const double decode = tokens_per_second(job->decode_tokens, job->decode_times, job->runs);
    if (!job->options->json) {
        printf("load         %.4g ms\n", job->load);
        printf("first token  %.4g ms after opening the file\n", job->first_token);
        printf("prefill      %.1f tokens/s, for %u tokens\n", prefill,
               (unsigned)job->prefill_tokens);
        printf("decode       %.1f tokens/s, for the next %u\n", decode,
               (unsigned)job->decode_tokens);
        printf("             the medians of %u run%s on %u thread%s\n", (unsigned)job->runs,
               text_plural(job->runs), (unsigned)threads, text_plural(threads));
        printf("memory       %.4g MiB at most, for the whole process\n", timing_peak_memory());
        return;
    }
    json_t *report = json_object();
    json_object_set_new(report, "model", json_from_text(job->options->model));
    json_object_set_new(report, "threads", json_integer(threads));
    json_object_set_new(report, "runs", json_integer(job->runs));
    json_object_set_new(report, "load_ms", json_real(job->load));
    json_object_set_new(report, "first_token_ms", json_real(job->first_token));
    json_object_set_new(report, "peak_memory_mib", json_real(timing_peak_memory()));
    json_object_set_new(report, "prefill_tokens", json_integer(job->prefill_tokens));
    json_object_set_new(report, "prefill_tokens_per_second", json_from_real(prefill));
    json_object_set_new(report, "decode_tokens", json_integer(job->decode_tokens));
    json_object_set_new(report, "decode_tokens_per_second", json_from_real(decode));
    json_print(report);
}

cli_status language_bench(const cli_options *options) {
    if (options->interpreter.signature)
        return fail_usage("--prefill and --decode time a whole model, and take no --signature");
    if (options->input_count || options->trace || options->benchmark.profiling_output_csv_file)
        return fail_usage("for a language model, inputs and the times of layers need --signature");
    language_job job = {.options = options};
    const cli_status status = measure_language_model(&job);
    if (status == CLI_OK)
        report_language_model(&job);
    free(job.prompt);
    free(job.prefill_times);
    free(job.decode_times);
    midge_generator_free(job.generator);
    midge_lm_free(job.lm);
    return status;
}
