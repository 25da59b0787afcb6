#include "extension.h"

#include "base/common.h"
#include "runtime/core/settings.h"
#include "runtime/heap/inspect.h"
#include "runtime/heap/restart.h"

// Guards ------------------------------------------------------------------------------------------

static bool check_not_busy(const py_interpreter *self) {
    if (self->busy)
        PyErr_SetString(PyExc_RuntimeError,
                        "another thread is using this interpreter: give each thread its own");
    return !self->busy;
}

// Checks that the tensors may move: no other thread is using them, and no view is alive.
static bool check_idle(const py_interpreter *self) {
    if (!check_not_busy(self))
        return false;
    if (self->views)
        PyErr_SetString(PyExc_RuntimeError,
                        "an array still refers to this interpreter's memory: keep the function "
                        "that tensor() returns rather than its result, or copy the array");
    return !self->views;
}

// Marks the interpreter busy and releases the GIL, or raises and returns NULL. Every use of the
// interpreter without the GIL lies between start_work and finish_work.
static PyThreadState *start_work(py_interpreter *self) {
    if (!check_idle(self))
        return NULL;
    self->busy = true;
    return PyEval_SaveThread();
}

// The caller has taken the GIL back.
static PyObject *finish_work(py_interpreter *self, midge_status status, const midge_error *error) {
    self->busy = false;
    if (PyErr_Occurred() || !py_issue_warnings(&self->warnings))
        return NULL;
    return status == MIDGE_OK ? Py_NewRef(Py_None) : py_raise(PyExc_RuntimeError, error);
}

// Arguments ---------------------------------------------------------------------------------------

typedef struct {
    const char *key;
    midge_entry entry;
    py_member *plan;
} member;

static bool find_member(const py_interpreter *self, PyObject *key, member *found) {
    found->key = key == Py_None ? NULL : PyBytes_AsString(key);
    if (!found->key && key != Py_None)
        return false;
    const midge_file file = midge_model_file(self->model);
    int32_t signature;
    midge_error error;
    // This only looks the signature up. Planning validates it, so later calls need not.
    if (midge_look_up_signature(file, found->key, &signature, &error) != MIDGE_OK) {
        py_raise(PyExc_ValueError, &error);
        return false;
    }
    found->entry = midge_file_entry(file, signature);
    found->plan = &self->members[signature - MIDGE_NO_SIGNATURE];
    return true;
}

// Keeps a rank above MIDGE_MAX_RANK as it is, so that the library can reject it.
static bool read_shape(PyObject *tuple, midge_shape *shape) {
    const Py_ssize_t rank = PyTuple_Size(tuple);
    if (rank < 0)
        return false;
    shape->rank = (int32_t)MIDGE_MIN(rank, INT32_MAX);
    for (Py_ssize_t axis = 0; axis < MIDGE_MIN(rank, MIDGE_MAX_RANK); axis++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, axis), "i", &shape->dims[axis]))
            return false;
    }
    return true;
}

// The caller frees the result with PyMem_Free.
static midge_shape *read_shapes(PyObject *tuple, uint32_t count) {
    midge_shape *shapes = PyMem_Calloc(count, sizeof *shapes);
    if (!shapes) {
        PyErr_NoMemory();
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(tuple, (Py_ssize_t)i);
        if (!item || !read_shape(item, &shapes[i])) {
            PyMem_Free(shapes);
            return NULL;
        }
    }
    return shapes;
}

static bool find_tensor(const py_interpreter *self, PyObject *key, PyObject *number, member *owner,
                        uint32_t *index) {
    if (!find_member(self, key, owner) ||
        !py_read_index(number, "tensor", owner->entry.subgraph.tensors.count, index))
        return false;
    if (!owner->plan->interpreter)
        PyErr_SetString(PyExc_ValueError, "the subgraph has no plan");
    return owner->plan->interpreter != NULL;
}

// Saves a tensor's current shape. No other thread may be using the interpreter.
static void note_shape(const member *owner, uint32_t tensor) {
    midge_shape *shape = &owner->plan->shapes[tensor];
    if (!midge_planned_shape(owner->plan->interpreter, tensor, shape))
        shape->rank = -1;
}

// Methods -----------------------------------------------------------------------------------------

static PyObject *interpreter_new(PyTypeObject *type, PyObject *arguments,
                                 PyObject *Py_UNUSED(keywords)) {
    const py_module_state *state = PyType_GetModuleState(type);
    midge_options options = MIDGE_OPTIONS_INIT;
    py_model *model;
    int keep_all_tensors, small_weights, skip_rewrites;
    Py_ssize_t max_memory;
    PyObject *delegates;
    if (!PyArg_ParseTuple(arguments, "O!zzInpppO!", state->model_type, &model, &options.backends,
                          &options.instruction_set, &options.threads, &max_memory,
                          &keep_all_tensors, &small_weights, &skip_rewrites, &PyTuple_Type,
                          &delegates))
        return NULL;
    options.max_memory = (size_t)max_memory;
    options.keep_all_tensors = keep_all_tensors;
    options.small_weights = small_weights;
    options.skip_rewrites = skip_rewrites;
    const midge_plugin **plugins = py_list_plugins(delegates);
    if (!plugins)
        return NULL;

    const size_t count =
        (size_t)1 +
        midge_file_vector(midge_model_file(model->model), TFL_MODEL_SIGNATURE_DEFS).count;
    py_member *members = PyMem_Calloc(count, sizeof *members);
    py_interpreter *self = members ? (py_interpreter *)PyType_GenericAlloc(type, 0) : NULL;
    if (!self) {
        PyMem_Free(members);
        PyMem_Free(plugins);
        return PyErr_NoMemory();
    }
    options.plugins = self->plugins = plugins;
    options.warn = py_keep_warning;
    options.warn_user = &self->warnings;
    self->arguments = Py_NewRef(arguments);
    self->model = model->model;
    self->options = options;
    self->members = members;
    self->member_count = count;
    return (PyObject *)self;
}

static void interpreter_dealloc(PyObject *object) {
    const py_interpreter *self = (py_interpreter *)object;
    for (size_t i = 0; i < self->member_count; i++) {
        midge_interpreter_free(self->members[i].interpreter);
        PyMem_Free(self->members[i].shapes);
        py_release_bindings(&self->members[i].bindings);
    }
    PyMem_Free(self->members);
    PyMem_Free(self->plugins);
    Py_DECREF(self->arguments);
    py_free_instance(object);
}

static PyObject *interpreter_check_idle(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    return check_idle((py_interpreter *)object) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *interpreter_keeps_all_tensors(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    return PyBool_FromLong(((py_interpreter *)object)->options.keep_all_tensors);
}

static PyObject *interpreter_has_state(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    const midge_interpreter *any = ((py_interpreter *)object)->options.share_state_with;
    return any ? PyBool_FromLong(midge_model_has_state(any))
               : PyErr_Format(PyExc_ValueError, "no subgraph has a plan");
}

// On success, `bindings` is swapped with the previous plan's bindings.
static PyObject *plan(py_interpreter *self, const member *target, const midge_shape *shapes,
                      py_bindings *bindings, bool restarts) {
    const uint32_t tensor_count = target->entry.subgraph.tensors.count;
    if (!target->plan->shapes &&
        !(target->plan->shapes = PyMem_Calloc(tensor_count, sizeof(midge_shape))))
        return PyErr_NoMemory();
    midge_options options = self->options;
    options.signature = target->key;
    options.input_shapes = shapes;
    options.bound_buffers = bindings->declared;
    options.bound_buffer_count = bindings->count;
    midge_interpreter *interpreter = target->plan->interpreter;
    PyThreadState *thread = start_work(self);
    if (!thread)
        return NULL;
    self->short_running = NULL;
    self->layout++;
    midge_error error;
    midge_status status =
        interpreter ? midge_interpreter_replan(interpreter, shapes, bindings->declared,
                                               bindings->count, &error)
                    : midge_interpreter_create(self->model, &options, &interpreter, &error);
    PyEval_RestoreThread(thread);
    if (status != MIDGE_OK)
        return finish_work(self, status, &error);
    const py_bindings earlier = target->plan->bindings;
    target->plan->bindings = *bindings;
    *bindings = earlier;
    target->plan->interpreter = self->options.share_state_with = interpreter;
    for (uint32_t i = 0; i < tensor_count; i++)
        note_shape(target, i);
    if (restarts)
        status = midge_restart_sequences(interpreter, &error);
    return finish_work(self, status, &error);
}

static PyObject *interpreter_plan(PyObject *object, PyObject *arguments) {
    py_interpreter *self = (py_interpreter *)object;
    PyObject *key, *tuple, *pairs;
    int restarts;
    member target;
    if (!PyArg_ParseTuple(arguments, "OOO!p", &key, &tuple, &PyTuple_Type, &pairs, &restarts) ||
        !find_member(self, key, &target))
        return NULL;
    midge_shape *shapes = read_shapes(tuple, target.entry.inputs.count);
    py_bindings bindings = {0};
    PyObject *result = shapes && py_read_bound_buffers(pairs, &target.entry, &bindings)
                           ? plan(self, &target, shapes, &bindings, restarts)
                           : NULL;
    py_release_bindings(&bindings);
    PyMem_Free(shapes);
    return result;
}

static PyObject *interpreter_keep(PyObject *object, PyObject *arguments) {
    py_interpreter *self = (py_interpreter *)object;
    PyObject *key;
    const char *tensors;
    Py_ssize_t bytes;
    member target;
    if (!PyArg_ParseTuple(arguments, "Oy#", &key, &tensors, &bytes) ||
        !find_member(self, key, &target))
        return NULL;
    PyThreadState *thread = start_work(self);
    if (!thread)
        return NULL;
    self->layout++;
    midge_error error;
    const midge_status status =
        midge_keep_tensors(target.plan->interpreter, (const int32_t *)(const void *)tensors,
                           (size_t)bytes / sizeof(int32_t), &error);
    PyEval_RestoreThread(thread);
    return finish_work(self, status, &error);
}

static PyObject *interpreter_bind(PyObject *object, PyObject *arguments) {
    py_interpreter *self = (py_interpreter *)object;
    PyObject *key;
    Py_ssize_t number;
    Py_buffer view;
    member target;
    if (!PyArg_ParseTuple(arguments, "Onz*", &key, &number, &view))
        return NULL;
    const bool is_bound =
        find_member(self, key, &target) && check_idle(self) &&
        py_bind(&target.plan->bindings, target.plan->interpreter, (size_t)number, &view);
    self->layout++;
    PyBuffer_Release(&view);
    return is_bound ? Py_NewRef(Py_None) : NULL;
}

static PyObject *invoke(py_interpreter *self, PyObject *key, PyObject *report) {
    member target = {.plan = self->members}; // Looking up the first subgraph would only take time.
    const bool is_found = key == Py_None || find_member(self, key, &target);
    PyThreadState *thread = is_found ? start_work(self) : NULL;
    if (!thread)
        return NULL;
    midge_error error;
    const midge_status status = py_run(self, target.plan->interpreter, thread, report, &error);
    PyEval_RestoreThread(thread);
    if (target.plan->interpreter && midge_run_moves_tensors(target.plan->interpreter))
        self->layout++;
    return finish_work(self, status, &error);
}

static PyObject *interpreter_invoke(PyObject *object, PyObject *key) {
    return invoke((py_interpreter *)object, key, NULL);
}

static PyObject *interpreter_profile(PyObject *object, PyObject *arguments) {
    PyObject *key, *report;
    if (!PyArg_ParseTuple(arguments, "OO", &key, &report))
        return NULL;
    return invoke((py_interpreter *)object, key, report);
}

static PyObject *interpreter_cancel(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    const py_interpreter *self = (py_interpreter *)object;
    for (size_t i = 0; i < self->member_count; i++)
        midge_cancel(self->members[i].interpreter);
    Py_RETURN_NONE;
}

static PyObject *interpreter_reset(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    const py_interpreter *self = (py_interpreter *)object;
    if (!check_not_busy(self))
        return NULL;
    midge_reset(self->options.share_state_with);
    Py_RETURN_NONE;
}

// The strings point into `tuple`. The caller frees the result with PyMem_Free.
static midge_string *read_strings(PyObject *tuple) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    midge_string *strings = PyMem_Calloc((size_t)count, sizeof *strings);
    if (!strings) {
        PyErr_NoMemory();
        return NULL;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        char *bytes;
        Py_ssize_t size;
        if (PyBytes_AsStringAndSize(PyTuple_GetItem(tuple, i), &bytes, &size) < 0) {
            PyMem_Free(strings);
            return NULL;
        }
        strings[i] = (midge_string){bytes, (size_t)size};
    }
    return strings;
}

static PyObject *interpreter_set_strings(PyObject *object, PyObject *arguments) {
    const py_interpreter *self = (py_interpreter *)object;
    Py_ssize_t position;
    PyObject *key, *tuple;
    member target;
    if (!PyArg_ParseTuple(arguments, "OnO!", &key, &position, &PyTuple_Type, &tuple) ||
        !find_member(self, key, &target) || !check_not_busy(self))
        return NULL;
    midge_string *strings = read_strings(tuple);
    if (!strings)
        return NULL;
    midge_error error;
    const midge_status status = midge_set_strings(target.plan->interpreter, (size_t)position,
                                                  strings, (size_t)PyTuple_Size(tuple), &error);
    PyMem_Free(strings);
    return status == MIDGE_OK ? Py_NewRef(Py_None) : py_raise(PyExc_ValueError, &error);
}

static PyObject *interpreter_shape(PyObject *object, PyObject *arguments) {
    const py_interpreter *self = (py_interpreter *)object;
    PyObject *key, *number;
    member owner;
    uint32_t index;
    if (!PyArg_ParseTuple(arguments, "OO", &key, &number) ||
        !find_tensor(self, key, number, &owner, &index))
        return NULL;
    if (!self->busy)
        note_shape(&owner, index);
    const midge_shape shape = owner.plan->shapes[index];
    return shape.rank < 0 ? Py_NewRef(Py_None) : py_shape_tuple(&shape);
}

static PyObject *interpreter_lend(PyObject *object, PyObject *arguments) {
    py_interpreter *self = (py_interpreter *)object;
    PyObject *key, *number;
    Py_ssize_t position;
    member owner;
    uint32_t index;
    if (!PyArg_ParseTuple(arguments, "OOn", &key, &number, &position) ||
        !find_tensor(self, key, number, &owner, &index) || !check_not_busy(self))
        return NULL;
    note_shape(&owner, index);
    const midge_tensor tensor = midge_tensor_at(owner.plan->interpreter, (int32_t)index);
    if (midge_model_holds(self->model, tensor.data) && !py_check_file(self->model))
        return NULL;
    const bool is_input = py_is_writable(owner.plan, position, &tensor);
    // Create the view first: until it exists, another thread could move the tensor.
    PyObject *view = tensor.data && tensor.type != MIDGE_STRING
                         ? py_view_create(self, &tensor, is_input)
                         : Py_BuildValue("y#", tensor.data, (Py_ssize_t)tensor.bytes);
    if (!view)
        return NULL;
    return Py_BuildValue("sNN", midge_type_name(tensor.type), py_shape_tuple(&tensor.shape), view);
}

static PyObject *interpreter_port(PyObject *object, PyObject *arguments) {
    py_interpreter *self = (py_interpreter *)object;
    PyObject *key, *number, *array_type, *dtype;
    Py_ssize_t position;
    member owner;
    uint32_t index;
    if (!PyArg_ParseTuple(arguments, "OOnOO", &key, &number, &position, &array_type, &dtype) ||
        !find_tensor(self, key, number, &owner, &index))
        return NULL;
    return py_port_create(self, owner.plan, (int32_t)index, position, array_type, dtype);
}

static PyMethodDef methods[] = {
    {"check_idle", interpreter_check_idle, METH_NOARGS},
    {"keeps_all_tensors", interpreter_keeps_all_tensors, METH_NOARGS},
    {"has_state", interpreter_has_state, METH_NOARGS},
    {"plan", interpreter_plan, METH_VARARGS},
    {"keep", interpreter_keep, METH_VARARGS},
    {"bind", interpreter_bind, METH_VARARGS},
    {"invoke", interpreter_invoke, METH_O},
    {"profile", interpreter_profile, METH_VARARGS},
    {"cancel", interpreter_cancel, METH_NOARGS},
    {"reset", interpreter_reset, METH_NOARGS},
    {"set_strings", interpreter_set_strings, METH_VARARGS},
    {"shape", interpreter_shape, METH_VARARGS},
    {"lend", interpreter_lend, METH_VARARGS},
    {"port", interpreter_port, METH_VARARGS},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, interpreter_new},
    {Py_tp_dealloc, interpreter_dealloc},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec py_interpreter_spec = {
    .name = "midge._native.Interpreter",
    .basicsize = sizeof(py_interpreter),
    .flags = Py_TPFLAGS_IMMUTABLETYPE,
    .slots = slots,
};
