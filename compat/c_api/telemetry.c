// Midge never calls a telemetry profiler, so no program has settings to pass to these getters. They
// exist so that a program that names them loads.

#include "tensorflow/lite/profiling/telemetry/c/telemetry_setting.h"

const int32_t *TfLiteTelemetryConversionMetadataGetModelOptimizationModes(
    const TfLiteTelemetryConversionMetadata *metadata) {
    (void)metadata;
    return NULL;
}

size_t TfLiteTelemetryConversionMetadataGetNumModelOptimizationModes(
    const TfLiteTelemetryConversionMetadata *metadata) {
    (void)metadata;
    return 0;
}

int TfLiteTelemetryGpuDelegateSettingsGetBackend(
    const TfLiteTelemetryGpuDelegateSettings *settings) {
    (void)settings;
    return 0;
}

size_t TfLiteTelemetryGpuDelegateSettingsGetNumNodesDelegated(
    const TfLiteTelemetryGpuDelegateSettings *settings) {
    (void)settings;
    return 0;
}

const TfLiteTelemetryConversionMetadata *TfLiteTelemetryInterpreterSettingsGetConversionMetadata(
    const TfLiteTelemetryInterpreterSettings *settings) {
    (void)settings;
    return NULL;
}

size_t TfLiteTelemetryInterpreterSettingsGetNumSubgraphInfo(
    const TfLiteTelemetryInterpreterSettings *settings) {
    (void)settings;
    return 0;
}

const TfLiteTelemetrySubgraphInfo *TfLiteTelemetryInterpreterSettingsGetSubgraphInfo(
    const TfLiteTelemetryInterpreterSettings *settings) {
    (void)settings;
    return NULL;
}

size_t TfLiteTelemetrySubgraphInfoGetNumQuantizations(TfLiteTelemetrySubgraphInfo *subgraph) {
    (void)subgraph;
    return 0;
}

const TfLiteQuantization *
TfLiteTelemetrySubgraphInfoGetQuantizations(TfLiteTelemetrySubgraphInfo *subgraph) {
    (void)subgraph;
    return NULL;
}
