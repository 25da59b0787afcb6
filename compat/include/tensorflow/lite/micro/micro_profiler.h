// A profiler that times events with the clock of micro_time.h, and logs them.

#ifndef TENSORFLOW_LITE_MICRO_MICRO_PROFILER_H_
#define TENSORFLOW_LITE_MICRO_MICRO_PROFILER_H_

#include <string.h>

#include "tensorflow/lite/micro/compatibility.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_profiler_interface.h"
#include "tensorflow/lite/micro/micro_time.h"

#ifndef MIDGE_MICRO_MOST_EVENTS
#define MIDGE_MICRO_MOST_EVENTS 4096 // Each takes 12 bytes on a board.
#endif

namespace tflite {

class MicroProfiler : public MicroProfilerInterface {
  public:
    // Events past the limit are counted, and the logs say so.
    uint32_t BeginEvent(const char *tag) override {
        if (count_ == MIDGE_MICRO_MOST_EVENTS) {
            dropped_++;
            return UINT32_MAX;
        }
        events_[count_] = {tag, GetCurrentTimeTicks(), 0};
        return count_++;
    }

    void EndEvent(uint32_t handle) override {
        if (handle < count_)
            events_[handle].ticks = GetCurrentTimeTicks() - events_[handle].start;
    }

    void ClearEvents() {
        count_ = dropped_ = 0;
    }

    uint32_t GetTotalTicks() const {
        uint32_t total = 0;
        for (uint32_t i = 0; i < count_; i++)
            total += events_[i].ticks;
        return total;
    }

    // Scripts read the three logs, so their lines have TFLite Micro's formats.
    void Log() const {
        for (uint32_t i = 0; i < count_; i++)
            MicroPrintf("%s took %lu ticks (%lu ms).", events_[i].tag, Long(events_[i].ticks),
                        Long(TicksToMs(events_[i].ticks)));
        LogDropped();
    }

    void LogCsv() const {
        MicroPrintf("\"Event\",\"Tag\",\"Ticks\"");
        for (uint32_t i = 0; i < count_; i++)
            MicroPrintf("%lu,%s,%lu", Long(i), events_[i].tag, Long(events_[i].ticks));
        LogDropped();
    }

    void LogTicksPerTagCsv() const {
        MicroPrintf("\"Unique Tag\",\"Total ticks across all events with that tag.\"");
        for (uint32_t first = 0; first < count_; first++) {
            const char *tag = events_[first].tag;
            if (NextWithTag(tag, 0) < first)
                continue;
            uint32_t total = 0;
            for (uint32_t i = first; i < count_; i = NextWithTag(tag, i + 1))
                total += events_[i].ticks;
            MicroPrintf("%s, %lu", tag, Long(total));
        }
        MicroPrintf("\"total number of ticks\", %lu", Long(GetTotalTicks()));
        LogDropped();
    }

    TF_LITE_REMOVE_VIRTUAL_DELETE

  private:
    struct Event {
        const char *tag;
        uint32_t start;
        uint32_t ticks;
    };

    static unsigned long Long(uint32_t value) {
        return value;
    }

    uint32_t NextWithTag(const char *tag, uint32_t from) const {
        while (from < count_ && strcmp(events_[from].tag, tag) != 0)
            from++;
        return from;
    }

    void LogDropped() const {
        if (dropped_)
            MicroPrintf("%lu more events did not fit: call ClearEvents sooner", Long(dropped_));
    }

    Event events_[MIDGE_MICRO_MOST_EVENTS];
    uint32_t count_ = 0;
    uint32_t dropped_ = 0;
};

// An event that lasts as long as this object. The profiler may be null.
class ScopedMicroProfiler {
  public:
    ScopedMicroProfiler(const char *tag, MicroProfilerInterface *profiler)
        : profiler_(profiler), handle_(profiler ? profiler->BeginEvent(tag) : 0) {
    }

    ScopedMicroProfiler(const ScopedMicroProfiler &) = delete;
    ScopedMicroProfiler &operator=(const ScopedMicroProfiler &) = delete;

    ~ScopedMicroProfiler() {
        if (profiler_)
            profiler_->EndEvent(handle_);
    }

  private:
    MicroProfilerInterface *profiler_;
    uint32_t handle_;
};

} // namespace tflite

#endif
