// Delegates, and the warnings that they cause.

#include "extension.h"

#include <stdio.h>

#include "base/common.h"
#include "midge/delegate.h"

static const char capsule_name[] = "midge._native.delegate";

static void free_delegate(PyObject *capsule) {
    midge_delegate_free(PyCapsule_GetPointer(capsule, capsule_name));
}

static PyObject *load(const char *path, const char *const *options, size_t count) {
    midge_delegate *delegate;
    midge_error error;
    if (midge_delegate_load(path, options, options + count, count, &delegate, &error) != MIDGE_OK)
        return py_raise(error.status == MIDGE_ERROR_SYSTEM ? PyExc_OSError : PyExc_ValueError,
                        &error);
    PyObject *capsule = PyCapsule_New(delegate, capsule_name, free_delegate);
    if (!capsule)
        midge_delegate_free(delegate);
    return capsule;
}

// The strings point into `tuple`. The caller frees the result with PyMem_Free.
static const char **read_options(PyObject *tuple) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    const char **options = PyMem_Calloc((size_t)count, sizeof *options);
    if (!options) {
        PyErr_NoMemory();
        return NULL;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "y", &options[i])) {
            PyMem_Free(options);
            return NULL;
        }
    }
    return options;
}

PyObject *py_load_delegate(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *path, *tuple;
    if (!PyArg_ParseTuple(arguments, "O&O!", PyUnicode_FSConverter, &path, &PyTuple_Type, &tuple))
        return NULL;
    const char **options = read_options(tuple);
    PyObject *capsule =
        options ? load(PyBytes_AsString(path), options, (size_t)PyTuple_Size(tuple) / 2) : NULL;
    PyMem_Free(options);
    Py_DECREF(path);
    return capsule;
}

const midge_plugin **py_list_plugins(PyObject *delegates) {
    const Py_ssize_t count = PyTuple_Size(delegates);
    const midge_plugin **plugins = PyMem_Calloc((size_t)count + 1, sizeof(midge_plugin *));
    if (!plugins) {
        PyErr_NoMemory();
        return NULL;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        plugins[i] = midge_delegate_plugin(
            PyCapsule_GetPointer(PyTuple_GetItem(delegates, i), capsule_name));
        if (!plugins[i]) {
            PyMem_Free(plugins);
            return NULL;
        }
    }
    return plugins;
}

void py_keep_warning(void *warnings, const char *message) {
    py_warnings *self = warnings;
    if (self->count < MIDGE_COUNT(self->messages))
        snprintf(self->messages[self->count++], sizeof self->messages[0], "%s", message);
}

bool py_issue_warnings(py_warnings *warnings) {
    enum { CALLER_OF_THE_PACKAGE = 3 };
    if (!warnings->count)
        return true;
    // Work on a copy: issuing a warning runs Python code, which may use the interpreter.
    const py_warnings kept = *warnings;
    warnings->count = 0;
    for (size_t i = 0; i < kept.count; i++) {
        if (PyErr_WarnFormat(PyExc_RuntimeWarning, CALLER_OF_THE_PACKAGE, "%s", kept.messages[i]) <
            0)
            return false;
    }
    return true;
}
