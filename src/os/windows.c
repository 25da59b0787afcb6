#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <malloc.h>
#include <process.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "os/os.h"

// _aligned_malloc treats a size of 0 as an error, and adds padding that could overflow a huge size.
void *midge_os_allocate(size_t size) {
    return size > PTRDIFF_MAX ? NULL : _aligned_malloc(size + !size, MIDGE_HEAP_ALIGNMENT);
}

void midge_os_release(void *block) {
    _aligned_free(block);
}

uint64_t midge_os_now(void) {
    LARGE_INTEGER counter, frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    const uint64_t ticks = (uint64_t)counter.QuadPart, rate = (uint64_t)frequency.QuadPart;
    // Whole seconds are converted separately, or the product would overflow within an hour of boot.
    return ticks / rate * 1000000000 + ticks % rate * 1000000000 / rate;
}

// Files -------------------------------------------------------------------------------------------

typedef struct {
    const char *text; // Set if Windows has no error code for the cause.
    DWORD code;
} cause;

static cause last_cause(void) {
    return (cause){.code = GetLastError()};
}

// The caller frees `wide`.
static cause to_utf16(const char *path, wchar_t **wide) {
    const int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    *wide = length ? calloc((size_t)length, sizeof **wide) : NULL;
    if (!*wide)
        return length ? (cause){.code = ERROR_NOT_ENOUGH_MEMORY} : (cause){"The path is not UTF-8"};
    MultiByteToWideChar(CP_UTF8, 0, path, -1, *wide, length);
    return (cause){0};
}

static cause open_file(const char *path, HANDLE *file) {
    wchar_t *wide;
    const cause refusal = to_utf16(path, &wide);
    if (!wide)
        return refusal;
    // Without backup semantics, a directory would fail as "Access is denied".
    *file = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                        NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    const cause failure = *file == INVALID_HANDLE_VALUE ? last_cause() : (cause){0};
    free(wide);
    return failure;
}

static cause map_file(HANDLE file, midge_mapping *mapping) {
    if (GetFileType(file) != FILE_TYPE_DISK)
        return (cause){"Not a regular file"};
    BY_HANDLE_FILE_INFORMATION status;
    if (!GetFileInformationByHandle(file, &status))
        return last_cause();
    if (status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        return (cause){"Is a directory"};
    const uint64_t size = (uint64_t)status.nFileSizeHigh << 32 | status.nFileSizeLow;
    *mapping = (midge_mapping){NULL, (size_t)size, (intptr_t)file};
    if (size == 0)
        return (cause){0};

    HANDLE section = CreateFileMappingW(file, NULL, PAGE_READONLY, status.nFileSizeHigh,
                                        status.nFileSizeLow, NULL);
    if (!section)
        return last_cause();
    mapping->bytes = MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0);
    const cause failure = mapping->bytes ? (cause){0} : last_cause();
    CloseHandle(section); // The view keeps it alive.
    return failure;
}

// The text is in the user's language. The number is the same in all of them.
static void append_system_message(midge_error *error, DWORD code) {
    wchar_t wide[256];
    char text[3 * MIDGE_COUNT(wide)];
    const DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                        FORMAT_MESSAGE_MAX_WIDTH_MASK; // A space in place of each line's end.
    const DWORD length = FormatMessageW(flags, NULL, code, 0, wide, MIDGE_COUNT(wide), NULL);
    const int bytes =
        WideCharToMultiByte(CP_UTF8, 0, wide, (int)length, text, sizeof text, NULL, NULL);
    midge_error_append(error, "%.*s(error %lu)", bytes, text, code);
}

static midge_status cannot_read(const char *path, cause failure, midge_error *error) {
    midge_error_start(error, MIDGE_ERROR_SYSTEM);
    midge_error_append(error, "cannot read %.*s: ", MIDGE_PATH_IN_MESSAGE, path);
    if (failure.text)
        midge_error_append(error, "%s", failure.text);
    else
        append_system_message(error, failure.code);
    return MIDGE_ERROR_SYSTEM;
}

midge_status midge_os_map(const char *path, midge_mapping *mapping, midge_error *error) {
    HANDLE file = INVALID_HANDLE_VALUE;
    cause failure = open_file(path, &file);
    if (file != INVALID_HANDLE_VALUE) {
        failure = map_file(file, mapping);
        if (failure.text || failure.code || !mapping->bytes)
            CloseHandle(file);
    }
    return failure.text || failure.code ? cannot_read(path, failure, error) : MIDGE_OK;
}

static cause find_real_path(HANDLE file, char **real) {
    enum { MOST_CHARACTERS = 32768, MOST_BYTES = 3 * MOST_CHARACTERS }; // Windows' own limit.
    wchar_t *wide = calloc(MOST_CHARACTERS, sizeof *wide);
    *real = midge_os_allocate(MOST_BYTES);
    cause failure = {.code = ERROR_NOT_ENOUGH_MEMORY};
    if (wide && *real) {
        const bool is_found =
            GetFinalPathNameByHandleW(file, wide, MOST_CHARACTERS, 0) &&
            WideCharToMultiByte(CP_UTF8, 0, wide, -1, *real, MOST_BYTES, NULL, NULL);
        failure = is_found ? (cause){0} : last_cause();
    }
    free(wide);
    return failure;
}

midge_status midge_os_real_path(const char *path, char **real, midge_error *error) {
    HANDLE file = INVALID_HANDLE_VALUE;
    *real = NULL;
    cause failure = open_file(path, &file);
    if (file != INVALID_HANDLE_VALUE) {
        failure = find_real_path(file, real);
        CloseHandle(file);
    }
    if (!failure.text && !failure.code)
        return MIDGE_OK;
    midge_os_release(*real);
    *real = NULL;
    return cannot_read(path, failure, error);
}

// Unlocking pages that are not locked takes them out of the working set.
void midge_os_evict(midge_mapping mapping) {
    if (mapping.bytes)
        VirtualUnlock(mapping.bytes, mapping.size);
}

static HANDLE file_of(midge_mapping mapping) {
    return (HANDLE)mapping.file; // NOLINT(performance-no-int-to-ptr)
}

void midge_os_unmap(midge_mapping mapping) {
    if (!mapping.bytes)
        return;
    UnmapViewOfFile(mapping.bytes);
    CloseHandle(file_of(mapping));
}

// Windows lets nobody shorten or replace a file that is mapped, so midge_os_read and
// midge_os_detach have little to do.

bool midge_os_read(midge_mapping mapping, size_t offset, void *bytes, size_t size) {
    if (size)
        memcpy(bytes, (const uint8_t *)mapping.bytes + offset, size);
    return true;
}

bool midge_os_detach(midge_mapping mapping, size_t offset, size_t size) {
    (void)mapping, (void)offset, (void)size;
    return true;
}

bool midge_os_file_status(midge_mapping mapping, midge_file_status *status) {
    FILE_BASIC_INFO times;
    LARGE_INTEGER size;
    if (!GetFileInformationByHandleEx(file_of(mapping), FileBasicInfo, &times, sizeof times) ||
        !GetFileSizeEx(file_of(mapping), &size))
        return false;
    *status = (midge_file_status){(uint64_t)size.QuadPart, (uint64_t)times.LastWriteTime.QuadPart,
                                  (uint64_t)times.ChangeTime.QuadPart};
    return true;
}

// Threads -----------------------------------------------------------------------------------------

struct midge_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE condition;
};

midge_monitor *midge_monitor_create(void) {
    midge_monitor *monitor = malloc(sizeof *monitor);
    if (monitor)
        *monitor = (midge_monitor){SRWLOCK_INIT, CONDITION_VARIABLE_INIT};
    return monitor;
}

void midge_monitor_free(midge_monitor *monitor) {
    free(monitor);
}

void midge_monitor_lock(midge_monitor *monitor) {
    AcquireSRWLockExclusive(&monitor->lock);
}

void midge_monitor_unlock(midge_monitor *monitor) {
    ReleaseSRWLockExclusive(&monitor->lock);
}

void midge_monitor_wait(midge_monitor *monitor) {
    SleepConditionVariableSRW(&monitor->condition, &monitor->lock, INFINITE, 0);
}

void midge_monitor_wake_all(midge_monitor *monitor) {
    WakeAllConditionVariable(&monitor->condition);
}

struct midge_thread {
    HANDLE handle;
    void (*function)(void *);
    void *argument;
};

static unsigned __stdcall windows_thread_main(void *self) {
    const midge_thread *thread = self;
    thread->function(thread->argument);
    return 0;
}

midge_thread *midge_thread_start(void (*function)(void *), void *argument) {
    midge_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (midge_thread){.function = function, .argument = argument};
    const uintptr_t handle = _beginthreadex(NULL, 0, windows_thread_main, thread, 0, NULL);
    if (!handle) {
        free(thread);
        return NULL;
    }
    thread->handle = (HANDLE)handle; // NOLINT(performance-no-int-to-ptr)
    return thread;
}

void midge_thread_join(midge_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

void midge_thread_yield(void) {
    SwitchToThread();
}

// Libraries ---------------------------------------------------------------------------------------

midge_status midge_library_open(const char *path, midge_symbol_binding binding,
                                midge_library **library, midge_error *error) {
    (void)binding;
    wchar_t *wide;
    cause failure = to_utf16(path, &wide);
    *library = wide ? (midge_library *)LoadLibraryW(wide) : NULL;
    failure = wide && !*library ? last_cause() : failure;
    free(wide);
    if (*library)
        return MIDGE_OK;
    (void)midge_fail(error, MIDGE_ERROR_SYSTEM, "cannot load %.*s: %s", MIDGE_PATH_IN_MESSAGE, path,
                     failure.text ? failure.text : "");
    if (!failure.text)
        append_system_message(error, failure.code);
    return MIDGE_ERROR_SYSTEM;
}

void *midge_library_symbol(midge_library *library, const char *name) {
    const union {
        FARPROC function;
        void *object;
    } symbol = {GetProcAddress((HMODULE)library, name)};
    return symbol.object;
}
