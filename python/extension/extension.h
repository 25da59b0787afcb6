// The extension midge._native, which midge/_native.pyi documents. It keeps Python code from
// touching memory that has moved or is in use. Every other rule is in the package.
//
// The GIL guards these structs. Another thread can take it whenever Python code may run, as it may
// while arguments are converted or containers are made.

#ifndef MIDGE_PYTHON_EXTENSION_H
#define MIDGE_PYTHON_EXTENSION_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "format/flatbuffer.h"
#include "format/tflite.h"
#include "midge/binding.h"

typedef struct {
    PyObject base;
    midge_model *model;
    PyObject *content; // The bytes that the model reads, or NULL if it has opened a file.
} py_model;

// What the library has said while the GIL was released.
typedef struct {
    char messages[8][sizeof((midge_error *)NULL)->message];
    size_t count;
} py_warnings;

// The bound buffers of a plan.
typedef struct {
    midge_bound_buffer *declared;
    Py_buffer *views; // They keep the memory alive. One that is cleared has not been bound.
    size_t count;
} py_bindings;

// The plan of the first subgraph or of a signature.
typedef struct {
    midge_interpreter *interpreter; // NULL until it is planned.
    // Each tensor's shape as it was last seen, for use while another thread is at work. The rank is
    // -1 where the shape is the file's.
    midge_shape *shapes;
    py_bindings bindings;
} py_member;

// The interpreters of one model that share state. Planning one may move the tensors of another, so
// they have their guards in common.
typedef struct {
    PyObject base;
    PyObject *arguments; // The constructor's, which own the model, the strings and the delegates.
    midge_model *model;
    midge_options options;
    const midge_plugin **plugins;
    py_warnings warnings;
    py_member *members; // The first subgraph's, then each signature's.
    size_t member_count;
    const midge_interpreter *brief; // A member whose runs are too short to need interrupting.
    Py_ssize_t views;
    bool busy; // A thread is working on it without the GIL.
} py_interpreter;

// A tensor's memory as a Python buffer. The lender stays alive and still for as long as the view.
typedef struct {
    PyObject base;
    py_interpreter *lender;
    void *data;
    size_t bytes;
    bool writable;
} py_view;

extern PyType_Spec py_model_spec, py_interpreter_spec, py_view_spec;

typedef struct {
    PyTypeObject *model_type;
    PyTypeObject *interpreter_type;
    PyTypeObject *view_type;
} py_module_state;

// Runs no Python code.
PyObject *py_view_create(py_interpreter *lender, const midge_tensor *tensor, bool writable);

// Takes a tuple with the tensor numbers of each buffer's input and output, or -1. The caller
// releases `bindings`, even on failure.
bool py_read_bound_buffers(PyObject *pairs, const midge_entry *entry, py_bindings *bindings);

// On success, `view` becomes the one that it has replaced. Either way the caller releases it.
bool py_bind(py_bindings *bindings, midge_interpreter *interpreter, size_t number, Py_buffer *view);

// Whether `data` is the start of a bound buffer that must not be written.
bool py_is_read_only(const py_bindings *bindings, const void *data);

void py_release_bindings(py_bindings *bindings);

// Returns a capsule.
PyObject *py_load_delegate(PyObject *module, PyObject *arguments);

// The list for midge_options.plugins, from a tuple of those capsules. The caller frees it with
// PyMem_Free.
const midge_plugin **py_list_plugins(PyObject *delegates);

// For midge_options.warn, with a py_warnings. It needs no GIL.
void py_keep_warning(void *warnings, const char *message);

// Returns false if one has become an exception.
bool py_issue_warnings(py_warnings *warnings);

// Invokes without the GIL, which the caller has released as `thread`. It takes the GIL for a moment
// to handle signals, and to call `report` after each step unless that is NULL. If either raises an
// exception, that is left set and the run is cancelled.
midge_status py_run(py_interpreter *owner, midge_interpreter *interpreter, PyThreadState *thread,
                    PyObject *report, midge_error *error);

// The end of every tp_dealloc.
void py_free_instance(PyObject *self);

// Raises ValueError for a wrong call, MemoryError for lack of memory, and otherwise `exception`.
// Returns NULL.
PyObject *py_raise(PyObject *exception, const midge_error *error);

// Raises RuntimeError and returns false if the model's file has changed.
bool py_check_file(const midge_model *model);

// Raises ValueError and returns false unless `object` is the number of one of `count` things.
bool py_read_index(PyObject *object, const char *thing, uint32_t count, uint32_t *index);

PyObject *py_extents_tuple(midge_vector extents); // Of int32.
PyObject *py_shape_tuple(const midge_shape *shape);

#endif
