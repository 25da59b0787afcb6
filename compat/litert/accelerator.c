#include "litert/c/internal/litert_accelerator.h"

#include "support.h"

struct LiteRtAcceleratorT {
    const char *name;
    LiteRtHwAcceleratorSet hardware;
};

static struct LiteRtAcceleratorT cpu_accelerator = {"CpuAccelerator", kLiteRtHwAcceleratorCpu};

LiteRtStatus LiteRtGetNumAccelerators(LiteRtEnvironment environment, LiteRtParamIndex *count) {
    LRT_GIVE(environment, count, 1);
}

LiteRtStatus LiteRtGetAccelerator(LiteRtEnvironment environment, LiteRtParamIndex index,
                                  LiteRtAccelerator *accelerator) {
    if (environment && accelerator && index != 0)
        return kLiteRtStatusErrorNotFound;
    LRT_GIVE(environment, accelerator, &cpu_accelerator);
}

LiteRtStatus LiteRtGetAcceleratorName(LiteRtAcceleratorConst accelerator, const char **name) {
    LRT_GIVE(accelerator, name, accelerator->name);
}

LiteRtStatus LiteRtGetAcceleratorHardwareSupport(LiteRtAcceleratorConst accelerator,
                                                 LiteRtHwAcceleratorSet *hardware) {
    LRT_GIVE(accelerator, hardware, accelerator->hardware);
}
