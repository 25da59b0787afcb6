// The options for compiling, and their list of opaque payloads.

#include "options.h"

#include <stdlib.h>
#include <string.h>

#include "support.h"

struct LiteRtOpaqueOptionsT {
    LiteRtOpaqueOptions next;
    char *identifier;
    void *payload;
    void (*free_payload)(void *payload);
};

// Opaque options ----------------------------------------------------------------------------------

LiteRtStatus LiteRtCreateOpaqueOptions(const char *identifier, void *payload,
                                       void (*free_payload)(void *payload),
                                       LiteRtOpaqueOptions *options) {
    LRT_REQUIRE(identifier && payload && free_payload && options);
    char *copy = lrt_copy_text(identifier);
    LiteRtOpaqueOptions self = copy ? malloc(sizeof *self) : NULL;
    if (!self) {
        free(copy);
        return LRT_NO_MEMORY;
    }
    *self = (struct LiteRtOpaqueOptionsT){NULL, copy, payload, free_payload};
    *options = self;
    return kLiteRtStatusOk;
}

void LiteRtDestroyOpaqueOptions(LiteRtOpaqueOptions options) {
    for (LiteRtOpaqueOptions next; options; options = next) {
        next = options->next;
        options->free_payload(options->payload);
        free(options->identifier);
        free(options);
    }
}

LiteRtStatus LiteRtGetOpaqueOptionsIdentifier(LiteRtOpaqueOptions options,
                                              const char **identifier) {
    LRT_GIVE(options, identifier, options->identifier);
}

LiteRtStatus LiteRtGetOpaqueOptionsData(LiteRtOpaqueOptions options, void **payload) {
    LRT_GIVE(options, payload, options->payload);
}

LiteRtStatus LiteRtFindOpaqueOptionsData(LiteRtOpaqueOptions options, const char *identifier,
                                         void **payload) {
    LRT_REQUIRE(options && identifier && payload);
    while (options && strcmp(options->identifier, identifier) != 0)
        options = options->next;
    return options ? LiteRtGetOpaqueOptionsData(options, payload) : kLiteRtStatusErrorNotFound;
}

LiteRtStatus LiteRtGetNextOpaqueOptions(LiteRtOpaqueOptions *options) {
    LRT_GIVE(options && *options, options, (*options)->next);
}

LiteRtStatus LiteRtAppendOpaqueOptions(LiteRtOpaqueOptions *options, LiteRtOpaqueOptions appended) {
    LRT_REQUIRE(options && appended);
    for (; *options; options = &(*options)->next)
        LRT_REQUIRE(*options != appended); // That would make the list a circle.
    *options = appended;
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtPopOpaqueOptions(LiteRtOpaqueOptions *options) {
    LRT_REQUIRE(options && *options);
    while ((*options)->next)
        options = &(*options)->next;
    LiteRtDestroyOpaqueOptions(*options);
    *options = NULL;
    return kLiteRtStatusOk;
}

// Options -----------------------------------------------------------------------------------------

LiteRtStatus LiteRtCreateOptions(LiteRtOptions *options) {
    LRT_REQUIRE(options);
    *options = calloc(1, sizeof **options);
    return *options ? kLiteRtStatusOk : LRT_NO_MEMORY;
}

void LiteRtDestroyOptions(LiteRtOptions options) {
    if (options)
        LiteRtDestroyOpaqueOptions(options->opaque);
    free(options);
}

LiteRtStatus lrt_check_wrapper_options(LiteRtOptions options) {
    static const struct LiteRtOptionsT untouched;
    if (!memcmp(options->written_by_wrappers, untouched.written_by_wrappers,
                sizeof untouched.written_by_wrappers))
        return kLiteRtStatusOk;
    return lrt_fail(NULL, kLiteRtStatusErrorUnsupported,
                    "external weights and custom operators in the options are not supported");
}

LiteRtStatus LiteRtSetOptionsHardwareAccelerators(LiteRtOptions options,
                                                  LiteRtHwAcceleratorSet accelerators) {
    const int known = kLiteRtHwAcceleratorCpu | kLiteRtHwAcceleratorGpu | kLiteRtHwAcceleratorNpu;
    LRT_REQUIRE(options && !(accelerators & ~known));
    options->accelerators = accelerators;
    return kLiteRtStatusOk;
}

LiteRtStatus LiteRtGetOptionsHardwareAccelerators(LiteRtOptions options,
                                                  LiteRtHwAcceleratorSet *accelerators) {
    LRT_GIVE(options, accelerators, options->accelerators);
}

LiteRtStatus LiteRtAddOpaqueOptions(LiteRtOptions options, LiteRtOpaqueOptions opaque) {
    LRT_REQUIRE(options);
    return LiteRtAppendOpaqueOptions(&options->opaque, opaque);
}

LiteRtStatus LiteRtGetOpaqueOptions(LiteRtOptions options, LiteRtOpaqueOptions *opaque) {
    LRT_GIVE(options, opaque, options->opaque);
}
