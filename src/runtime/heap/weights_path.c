#include "runtime/heap/weights_path.h"

#include <string.h>

#include "base/error.h"
#include "os/os.h"

#ifdef _WIN32
#define SEPARATORS "/\\"
#else
#define SEPARATORS "/"
#endif

enum { NAME_IN_MESSAGE = 120 };

static bool is_separator(char c) {
    return c && strchr(SEPARATORS, c);
}

// On Windows, "C:name" counts as absolute too, since it is not relative to the folder.
static bool is_absolute(const char *name) {
    return is_separator(name[0]) || (is_separator('\\') && name[0] && name[1] == ':');
}

static bool goes_up(const char *name) {
    while (*name) {
        const size_t length = strcspn(name, SEPARATORS);
        if (length == 2 && name[0] == '.' && name[1] == '.')
            return true;
        name += length + (name[length] != '\0');
    }
    return false;
}

// Takes the first `length` bytes of `folder`, and puts a separator after them if they need one.
static char *join(const char *folder, size_t length, const char *name) {
    const size_t name_size = strlen(name) + 1;
    char *path = midge_os_allocate(length + 1 + name_size);
    if (!path)
        return NULL;
    memcpy(path, folder, length);
    if (length && !is_separator(folder[length - 1]))
        path[length++] = '/';
    memcpy(path + length, name, name_size);
    return path;
}

char *midge_folder_of(const char *path) {
    size_t length = strlen(path);
    while (length && !is_separator(path[length - 1]))
        length--;
    return join(path, length, length ? "" : ".");
}

static midge_status refuse(const char *name, const char *reason, midge_error *error) {
    return midge_fail(error, MIDGE_ERROR_MODEL,
                      "the weights file \"%.*s\" %s, and outside weights are not allowed",
                      NAME_IN_MESSAGE, name, reason);
}

// Both paths come from midge_os_real_path, so only a root folder ends with a separator.
static bool lies_in(const char *path, const char *folder) {
    const size_t length = strlen(folder);
    return !strncmp(path, folder, length) &&
           (is_separator(path[length]) || is_separator(folder[length - 1]));
}

static midge_status follow_links(const char *folder, const char *joined, const char *name,
                                 char **path, midge_error *error) {
    char *real_folder = NULL;
    MIDGE_TRY(midge_os_real_path(joined, path, error));
    midge_status status = midge_os_real_path(*folder ? folder : ".", &real_folder, error);
    if (status == MIDGE_OK && !lies_in(*path, real_folder))
        status = refuse(name, "leads out of its folder by a link", error);
    midge_os_release(real_folder);
    return status;
}

midge_status midge_weights_path(const char *folder, const char *name, bool may_be_outside,
                                char **path, midge_error *error) {
    *path = NULL;
    if (!*name)
        return midge_fail(error, MIDGE_ERROR_MODEL, "a weights file has no name");
    if (!may_be_outside && (is_absolute(name) || goes_up(name)))
        return refuse(name, goes_up(name) ? "has \"..\" in its path" : "has an absolute path",
                      error);
    char *joined = join(folder, is_absolute(name) ? 0 : strlen(folder), name);
    if (!joined)
        return MIDGE_ERROR_MEMORY;
    if (may_be_outside) {
        *path = joined;
        return MIDGE_OK;
    }
    const midge_status status = follow_links(folder, joined, name, path, error);
    midge_os_release(joined);
    return status;
}
