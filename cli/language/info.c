#include <inttypes.h>

#include "json.h"
#include "language/language.h"
#include "midge/generate.h"
#include "text.h"

static const char *const formats[] = {
    [MIDGE_LM_TFLITE] = "tflite", [MIDGE_LM_LITERTLM] = "litertlm", [MIDGE_LM_TASK] = "task"};
static const char *const tokenizers[] = {[MIDGE_NO_TOKENIZER] = "none",
                                         [MIDGE_SENTENCEPIECE] = "sentencepiece",
                                         [MIDGE_HUGGING_FACE] = "huggingface"};

static const char *template_kind(const midge_lm_info *info) {
    if (info->chat_template.size)
        return "jinja";
    return info->user.prefix.size || info->user.suffix.size ? "affixes" : "none";
}

static void print_language_model(const char *path, const midge_lm_info *info) {
    printf("model       ");
    text_print(stdout, path);
    printf(", a language model in the %s format\n", formats[info->format]);
    printf("vocabulary  %d tokens\n", (int)info->vocabulary_size);
    printf("context     %d tokens, in a cache of %" PRIu64 " bytes\n", (int)info->context_length,
           info->cache_bytes);
    printf("prefill    %s", info->prefill_length_count ? "" : " none");
    for (size_t i = 0; i < info->prefill_length_count; i++)
        printf("%s %d", i ? "," : "", (int)info->prefill_lengths[i]);
    printf("\ntokenizer   %s\n", tokenizers[info->tokenizer_kind]);
    printf("template    %s\n", template_kind(info));
    printf("sampling    temperature %g, top-k %u, top-p %g\n", (double)info->sampling->temperature,
           (unsigned)info->sampling->top_k, (double)info->sampling->top_p);
    printf("\n%12s  %12s  section\n", "offset", "bytes");
    for (size_t i = 0; i < info->section_count; i++) {
        const midge_lm_section *section = &info->sections[i];
        printf("%12" PRIu64 "  %12" PRIu64 "  %s\n", section->offset, section->size, section->name);
    }
    printf("\nFor its inputs, operators and memory, add --signature decode.\n");
}

static json_t *language_model_json(const char *path, const midge_lm_info *info) {
    json_t *lengths = json_array(), *sections = json_array();
    for (size_t i = 0; i < info->prefill_length_count; i++)
        json_array_append_new(lengths, json_integer(info->prefill_lengths[i]));
    for (size_t i = 0; i < info->section_count; i++) {
        const midge_lm_section *section = &info->sections[i];
        json_array_append_new(sections, json_pack("{s:s, s:I, s:I}", "name", section->name,
                                                  "offset", (json_int_t)section->offset, "bytes",
                                                  (json_int_t)section->size));
    }
    json_t *report = json_object();
    json_object_set_new(report, "model", json_from_text(path));
    json_object_set_new(report, "format", json_string(formats[info->format]));
    json_object_set_new(report, "vocabulary_size", json_integer(info->vocabulary_size));
    json_object_set_new(report, "context_length", json_integer(info->context_length));
    json_object_set_new(report, "cache_bytes", json_integer((json_int_t)info->cache_bytes));
    json_object_set_new(report, "prefill_lengths", lengths);
    json_object_set_new(report, "tokenizer", json_string(tokenizers[info->tokenizer_kind]));
    json_object_set_new(report, "template", json_string(template_kind(info)));
    json_object_set_new(
        report, "sampling",
        json_pack("{s:f, s:I, s:f}", "temperature", (double)info->sampling->temperature, "top_k",
                  (json_int_t)info->sampling->top_k, "top_p", (double)info->sampling->top_p));
    json_object_set_new(report, "sections", sections);
    return report;
}

cli_status language_info(const cli_options *options) {
    if (options->target || options->rewrites)
        return fail_usage("for a language model, --target and --rewrites need --signature");
    midge_lm *lm;
    midge_error error;
    if (midge_lm_open(options->model, &lm, &error))
        return fail_with(&error);
    if (options->json)
        json_print(language_model_json(options->model, midge_lm_describe(lm)));
    else
        print_language_model(options->model, midge_lm_describe(lm));
    midge_lm_free(lm);
    return CLI_OK;
}
