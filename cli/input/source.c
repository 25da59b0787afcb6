#include "input/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "text.h"

enum { LEAST_CAPACITY = 1 << 16, MOST_CAPACITY = INT32_MAX };

struct input_source {
    char *path;
    int descriptor;    // -1 once a pipe has ended.
    const char *fault; // Why reading failed, or NULL.
    bool is_pipe;
    uint64_t size;      // Of a file, or what has come from a pipe so far.
    uint8_t *bytes;     // A file's mapping, or a pipe's bytes from `start` to `size`.
    uint64_t start;     // This field and those below are only for pipes.
    size_t capacity;    // Of `bytes`.
    input_source *next; // In `pipes`.
};

static input_source *pipes; // They last until the program ends.

input_source *source_open(const char *path) {
    for (input_source *known = pipes; known; known = known->next) {
        if (!strcmp(known->path, path))
            return known;
    }
    const bool is_standard_input = !strcmp(path, "-");
    input_source *self = allocate(1, sizeof *self);
    self->path = text_copy(path);
    self->descriptor = is_standard_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    if (self->descriptor < 0 || fstat(self->descriptor, &facts) != 0) {
        self->fault = strerror(errno);
    } else if (S_ISREG(facts.st_mode) && !is_standard_input) {
        self->size = (uint64_t)facts.st_size;
    } else if (S_ISREG(facts.st_mode) || S_ISFIFO(facts.st_mode) || S_ISSOCK(facts.st_mode)) {
        self->is_pipe = true;
        self->next = pipes;
        pipes = self;
    } else {
        self->fault = "it is neither a file nor a pipe";
    }
    return self;
}

void source_close(input_source *source) {
    if (!source || source->is_pipe)
        return;
    if (source->bytes)
        munmap(source->bytes, (size_t)source->size);
    if (source->descriptor >= 0)
        close(source->descriptor);
    free(source->path);
    free(source);
}

cli_status source_check(const input_source *source) {
    return source->fault ? fail("cannot read %s: %s", source->path, source->fault) : CLI_OK;
}

bool source_is_pipe(const input_source *source) {
    return source->is_pipe;
}

// Pipes -------------------------------------------------------------------------------------------

static void grow(input_source *self) {
    const size_t capacity = MIDGE_MIN(MIDGE_MAX(2 * self->capacity, LEAST_CAPACITY), MOST_CAPACITY);
    uint8_t *bytes = capacity > self->capacity ? realloc(self->bytes, capacity) : NULL;
    if (!bytes) {
        self->fault =
            capacity > self->capacity ? "out of memory" : "the pipe is past the limit of 2 GiB";
        return;
    }
    self->bytes = bytes;
    self->capacity = capacity;
}

// Waits for more bytes, or for the end.
static void receive(input_source *self) {
    const size_t kept = (size_t)(self->size - self->start);
    if (kept == self->capacity) {
        grow(self);
        return;
    }
    const ssize_t count = read(self->descriptor, self->bytes + kept, self->capacity - kept);
    if (count > 0) {
        self->size += (size_t)count;
    } else if (count == 0) {
        close(self->descriptor);
        self->descriptor = -1;
    } else if (errno == EAGAIN) { // Whoever made the pipe has set it not to block.
        poll(&(struct pollfd){self->descriptor, POLLIN}, 1, -1);
    } else if (errno != EINTR) {
        self->fault = strerror(errno);
    }
}

// Compacts only when over half of the bytes can be dropped, so the total copying stays linear.
void source_release(input_source *source, uint64_t offset) {
    if (!source->is_pipe || offset > source->size || offset <= (source->start + source->size) / 2)
        return;
    memmove(source->bytes, source->bytes + (offset - source->start),
            (size_t)(source->size - offset));
    source->start = offset;
}

// Reading -----------------------------------------------------------------------------------------

bool source_reaches(input_source *source, uint64_t size) {
    while (source->is_pipe && source->size < size && source->descriptor >= 0 && !source->fault)
        receive(source);
    return source->size >= size;
}

uint64_t source_size(input_source *source) {
    source_reaches(source, UINT64_MAX);
    return source->size;
}

size_t source_read(input_source *source, uint64_t offset, void *bytes, size_t count) {
    source_reaches(source, offset + count);
    if (offset < source->start)
        source->fault = "a sound from a pipe can be read only once";
    if (source->fault || offset >= source->size)
        return 0;
    count = (size_t)MIDGE_MIN(count, source->size - offset);
    if (source->is_pipe) {
        memcpy(bytes, source->bytes + (offset - source->start), count);
        return count;
    }
    const ssize_t got = pread(source->descriptor, bytes, count, (off_t)offset);
    if (got < 0)
        source->fault = strerror(errno);
    return (size_t)MIDGE_MAX(got, 0);
}

cli_status source_content(input_source *source, midge_mapping *content) {
    const uint64_t size = source_size(source);
    if (!source->is_pipe && !source->bytes && size > 0) {
        errno = EFBIG;
        void *mapped = size == (size_t)size
                           ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, source->descriptor, 0)
                           : MAP_FAILED;
        if (mapped == MAP_FAILED)
            source->fault = strerror(errno);
        else
            source->bytes = mapped;
    }
    *content = (midge_mapping){source->bytes, (size_t)size};
    return source_check(source);
}
