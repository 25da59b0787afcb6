// The extension midge._native, which midge/_native.pyi documents. Its checks only keep Python code
// from touching memory that has moved or is in use. All other checks are in the Python package.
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

// Warnings that the library gave while the GIL was released, kept until they can be issued.
typedef struct {
    char messages[8][sizeof((midge_error *)NULL)->message];
    size_t count;
} py_warnings;

// The bound buffers of a plan.
typedef struct {
    midge_bound_buffer *declared;
    Py_buffer *views; // These keep the memory alive. A zeroed one has not been bound yet.
    size_t count;
} py_bindings;

// The plan of the first subgraph or of a signature.
typedef struct {
    midge_interpreter *interpreter; // NULL until it is planned.
    // Each tensor's last known shape, for use while another thread is running the interpreter. A
    // rank of -1 means the shape that the file declares.
    midge_shape *shapes;
    py_bindings bindings;
} py_member;

// A state group: the interpreters of one model that share state. Planning one may move the tensors
// of another, so `views` and `busy` guard them all together.
typedef struct {
    PyObject base;
    // The constructor's arguments. They keep the model, the strings and the delegates alive.
    PyObject *arguments;
    midge_model *model;
    midge_options options;
    const midge_plugin **plugins;
    py_warnings warnings;
    py_member *members; // The first subgraph, then one for each signature.
    size_t member_count;
    const midge_interpreter
        *short_running; // A member whose runs are too short to need interrupting.
    Py_ssize_t views;
    uint64_t layout; // Goes up whenever tensors may have moved or changed shape.
    bool busy;       // A thread is planning or running without the GIL.
} py_interpreter;

// A tensor's memory as a Python buffer. While the view exists, it keeps its interpreter (`lender`)
// alive, and stops the interpreter's tensors from moving.
typedef struct {
    PyObject base;
    py_interpreter *owner_of_data;
    void *data;
    size_t bytes;
    bool writable;
} py_view;

extern PyType_Spec py_model_spec, py_interpreter_spec, py_view_spec, py_port_spec,
    py_generator_spec;

typedef struct {
    PyTypeObject *model_type;
    PyTypeObject *interpreter_type;
    PyTypeObject *view_type;
    PyTypeObject *port_type;
    PyObject *dtype_name; // The string "dtype".
} py_module_state;

// Runs no Python code, so no other thread can take the GIL during the call.
PyObject *py_view_create(py_interpreter *owner_of_data, const midge_tensor *tensor, bool writable);

// `position` is the tensor's position among the inputs, or -1. `array_type` is numpy.ndarray.
PyObject *py_port_create(py_interpreter *owner, const py_member *member, int32_t index,
                         Py_ssize_t position, PyObject *array_type, PyObject *dtype);

// `pairs` is a tuple with an (input, output) pair of tensor numbers for each buffer, where -1 means
// none. The caller releases `bindings`, even on failure.
bool py_read_bound_buffers(PyObject *pairs, const midge_entry *entry, py_bindings *bindings);

// Binds buffer `number` to `view`. On success, `view` is swapped with the previously bound view.
// The caller releases `view` in either case.
bool py_bind(py_bindings *bindings, midge_interpreter *interpreter, size_t number, Py_buffer *view);

// Whether a tensor is the input at `position`, and is not bound to a read-only buffer.
bool py_is_writable(const py_member *member, Py_ssize_t position, const midge_tensor *tensor);

void py_release_bindings(py_bindings *bindings);

// Loads a delegate plug-in, and returns it in a PyCapsule.
PyObject *py_load_delegate(PyObject *module, PyObject *arguments);

// Builds midge_options.plugins from a tuple of py_load_delegate's capsules. The caller frees the
// result with PyMem_Free.
const midge_plugin **py_list_plugins(PyObject *delegates);

// The midge_options.warn callback. It stores the message in a py_warnings, and needs no GIL.
void py_keep_warning(void *warnings, const char *message);

// Issues the stored warnings. Returns false if a warnings filter turned one into an exception.
bool py_issue_warnings(py_warnings *warnings);

// Looks for signals between the steps of a run that has released the GIL.
typedef struct {
    void (*cancel)(void *running); // Called if a handler raises an exception, which stays set.
    void *running;
    PyThreadState *thread;
    PyObject *report;
    uint32_t steps;
    uint64_t next_check; // UINT64_MAX outside the main thread, which alone gets signals.
} py_watcher;

// Starts a watcher, and returns the profiler to run with.
midge_profiler py_watch(py_watcher *watcher, PyThreadState *thread, void (*cancel)(void *),
                        void *running);

// Invokes the interpreter. The caller has released the GIL, and `thread` is its saved state. This
// retakes the GIL briefly to handle signals, and to call `report` (unless NULL) after each step. If
// either raises an exception, the exception stays set and the run is cancelled.
midge_status py_run(py_interpreter *owner, midge_interpreter *interpreter, PyThreadState *thread,
                    PyObject *report, midge_error *error);

// Frees the object and releases its type. Every tp_dealloc ends with this.
void py_free_instance(PyObject *self);

// Raises ValueError for a wrong call, MemoryError for lack of memory, and otherwise `exception`.
// Returns NULL.
PyObject *py_raise(PyObject *exception, const midge_error *error);

// Raises RuntimeError and returns false if the model's file has changed.
bool py_check_file(const midge_model *model);

// Reads an index. Raises ValueError and returns false unless it is in [0, count). `thing` names
// what is counted, for the message.
bool py_read_index(PyObject *object, const char *thing, uint32_t count, uint32_t *index);

PyObject *py_extents_tuple(midge_vector extents); // `extents` holds int32 values.
PyObject *py_shape_tuple(const midge_shape *shape);

#endif
