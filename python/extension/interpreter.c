#include "extension.h"

#include "base/common.h"
#include "runtime/inspect.h"

// Guards ------------------------------------------------------------------------------------------

static bool check_not_busy(const py_interpreter *self) {
    if (self->busy)
        PyErr_SetString(PyExc_RuntimeError,
                        "another thread is using this interpreter: give each thread its own");
    return !self->busy;
}

// Whether the tensors may move.
static bool check_idle(const py_interpreter *self) {
    if (!check_not_busy(self))
        return false;
    if (self->loans)
        PyErr_SetString(PyExc_RuntimeError,
                        "an array still refers to this interpreter's memory: keep the function "
                        "that tensor() returns rather than its result, or copy the array");
    return !self->loans;
}

// Every use of the interpreter without the GIL lies between these two. NULL is for an exception.
static PyThreadState *start_work(py_interpreter *self) {
    if (!check_idle(self))
        return NULL;
    self->busy = true;
    return PyEval_SaveThread();
}

static PyObject *finish_work(py_interpreter *self, PyThreadState *thread, midge_status status,
                             const midge_error *error) {
    PyEval_RestoreThread(thread);
    self->busy = false;
    return status == MIDGE_OK ? Py_NewRef(Py_None) : py_raise(PyExc_RuntimeError, error);
}

// Arguments ---------------------------------------------------------------------------------------

static midge_subgraph main_subgraph(const PyObject *model) {
    return midge_file_subgraph(midge_model_file(((const py_model *)model)->model), 0);
}

// A rank past the limit is kept, for the library to refuse.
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
static midge_shape *read_input_shapes(const PyObject *model, PyObject *tuple) {
    const uint32_t count = main_subgraph(model).inputs.count;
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

static bool find_tensor(const py_interpreter *self, PyObject *number, midge_tensor *tensor) {
    uint32_t index;
    if (!py_read_index(number, "tensor", main_subgraph(self->model).tensors.count, &index) ||
        !check_not_busy(self))
        return false;
    *tensor = midge_tensor_at(self->interpreter, (int32_t)index);
    return true;
}

static bool is_input(const py_interpreter *self, int32_t index) {
    const midge_vector inputs = main_subgraph(self->model).inputs;
    for (uint32_t i = 0; i < inputs.count; i++) {
        if (midge_vector_int32(inputs, i) == index)
            return true;
    }
    return false;
}

// Methods -----------------------------------------------------------------------------------------

static PyObject *interpreter_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {
        "model", "input_shapes", "backends", "instruction_set", "threads", "keep_all_tensors", NULL,
    };
    const py_module_state *state = PyType_GetModuleState(type);
    midge_options options = MIDGE_OPTIONS_INIT;
    PyObject *model, *shape_tuple;
    int keep_all_tensors;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O!OzzIp", names, state->model_type,
                                     &model, &shape_tuple, &options.backends,
                                     &options.instruction_set, &options.threads, &keep_all_tensors))
        return NULL;
    midge_shape *shapes = read_input_shapes(model, shape_tuple);
    if (!shapes)
        return NULL;
    options.input_shapes = shapes;
    options.keep_all_tensors = keep_all_tensors;

    midge_interpreter *interpreter;
    midge_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const midge_status status =
        midge_interpreter_create(((py_model *)model)->model, &options, &interpreter, &error);
    PyEval_RestoreThread(thread);
    PyMem_Free(shapes);
    if (status != MIDGE_OK)
        return py_raise(PyExc_RuntimeError, &error);

    py_interpreter *self = (py_interpreter *)PyType_GenericAlloc(type, 0);
    if (!self) {
        midge_interpreter_free(interpreter);
        return NULL;
    }
    self->interpreter = interpreter;
    self->model = Py_NewRef(model);
    return (PyObject *)self;
}

static void interpreter_dealloc(PyObject *object) {
    const py_interpreter *self = (py_interpreter *)object;
    midge_interpreter_free(self->interpreter);
    Py_DECREF(self->model);
    py_free_instance(object);
}

static PyObject *interpreter_check_idle(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    return check_idle((py_interpreter *)object) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *interpreter_resize(PyObject *object, PyObject *shape_tuple) {
    py_interpreter *self = (py_interpreter *)object;
    midge_shape *shapes = read_input_shapes(self->model, shape_tuple);
    PyThreadState *thread = shapes ? start_work(self) : NULL;
    PyObject *result = NULL;
    if (thread) {
        midge_error error;
        const midge_status status = midge_interpreter_resize(self->interpreter, shapes, &error);
        result = finish_work(self, thread, status, &error);
    }
    PyMem_Free(shapes);
    return result;
}

static PyObject *interpreter_invoke(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    py_interpreter *self = (py_interpreter *)object;
    PyThreadState *thread = start_work(self);
    if (!thread)
        return NULL;
    midge_error error;
    const midge_status status = midge_invoke(self->interpreter, &error);
    return finish_work(self, thread, status, &error);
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
    PyObject *tuple;
    if (!PyArg_ParseTuple(arguments, "nO!", &position, &PyTuple_Type, &tuple) ||
        !check_not_busy(self))
        return NULL;
    midge_string *strings = read_strings(tuple);
    if (!strings)
        return NULL;
    midge_error error;
    const midge_status status = midge_set_strings(self->interpreter, (size_t)position, strings,
                                                  (size_t)PyTuple_Size(tuple), &error);
    PyMem_Free(strings);
    return status == MIDGE_OK ? Py_NewRef(Py_None) : py_raise(PyExc_ValueError, &error);
}

static PyObject *interpreter_shape(PyObject *object, PyObject *number) {
    midge_tensor tensor;
    return find_tensor((py_interpreter *)object, number, &tensor) ? py_shape_tuple(&tensor.shape)
                                                                  : NULL;
}

static PyObject *interpreter_lend(PyObject *object, PyObject *number) {
    py_interpreter *self = (py_interpreter *)object;
    midge_tensor tensor;
    if (!find_tensor(self, number, &tensor))
        return NULL;
    // The loan comes first: until it exists, another thread could move the tensor.
    PyObject *loan = tensor.data && tensor.type != MIDGE_STRING
                         ? py_loan_create(self, &tensor, is_input(self, tensor.index))
                         : Py_BuildValue("y#", tensor.data, (Py_ssize_t)tensor.bytes);
    if (!loan)
        return NULL;
    return Py_BuildValue("sNN", midge_type_name(tensor.type), py_shape_tuple(&tensor.shape), loan);
}

static PyMethodDef methods[] = {
    {"check_idle", interpreter_check_idle, METH_NOARGS},
    {"resize", interpreter_resize, METH_O},
    {"invoke", interpreter_invoke, METH_NOARGS},
    {"set_strings", interpreter_set_strings, METH_VARARGS},
    {"shape", interpreter_shape, METH_O},
    {"lend", interpreter_lend, METH_O},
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
