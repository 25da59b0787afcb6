// The quick way to copy a NumPy array to an input, or from an input or output. It handles only an
// array of exactly the tensor's type and shape. For anything else it declines, and the Python
// package takes its general path, which also explains what is wrong.

#include "extension.h"

#include <string.h>

#include "runtime/heap/inspect.h"

typedef struct {
    PyObject base;
    py_interpreter *owner;
    const py_member *member;
    int32_t index;
    Py_ssize_t position; // Among the inputs, or -1.
    PyObject *array_type;
    PyObject *dtype;
    // The members below are valid while `layout` equals the owner's.
    uint64_t layout;
    midge_tensor tensor; // Its data is NULL if only the general path may touch it.
    bool writable;
    PyObject *shape; // NULL until it is needed.
} py_port;

PyObject *py_port_create(py_interpreter *owner, const py_member *member, int32_t index,
                         Py_ssize_t position, PyObject *array_type, PyObject *dtype) {
    const py_module_state *state = PyType_GetModuleState(Py_TYPE((PyObject *)owner));
    py_port *self = (py_port *)PyType_GenericAlloc(state->port_type, 0);
    if (!self)
        return NULL;
    self->owner = (py_interpreter *)Py_NewRef((PyObject *)owner);
    self->member = member;
    self->index = index;
    self->position = position;
    self->array_type = Py_NewRef(array_type);
    self->dtype = Py_NewRef(dtype);
    self->layout = owner->layout - 1;
    return (PyObject *)self;
}

static void port_dealloc(PyObject *object) {
    const py_port *self = (py_port *)object;
    Py_XDECREF(self->shape);
    Py_DECREF(self->dtype);
    Py_DECREF(self->array_type);
    Py_DECREF((PyObject *)self->owner);
    py_free_instance(object);
}

// Brings `tensor` up to date, and returns whether its data may be used. The answer holds only until
// Python code next runs.
static bool is_usable(py_port *self) {
    const py_interpreter *owner = self->owner;
    if (owner->busy)
        return false;
    if (self->layout != owner->layout) {
        self->layout = owner->layout;
        self->tensor = midge_tensor_at(self->member->interpreter, self->index);
        self->writable = py_is_writable(self->member, self->position, &self->tensor);
        Py_CLEAR(self->shape);
        // Strings move when they are set, and the model's file must be checked before it is read.
        if (self->tensor.type == MIDGE_STRING || midge_model_holds(owner->model, self->tensor.data))
            self->tensor.data = NULL;
    }
    return self->tensor.data != NULL;
}

static bool has_layout_of(const Py_buffer *view, const midge_tensor *tensor) {
    if ((size_t)view->len != tensor->bytes || view->ndim != tensor->shape.rank)
        return false;
    for (int axis = 0; axis < view->ndim; axis++) {
        if (view->shape[axis] != tensor->shape.dims[axis])
            return false;
    }
    return true;
}

// Copies between the tensor and a contiguous array of its shape. Raises nothing.
static bool copy_array(py_port *self, PyObject *array, bool to_tensor) {
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, to_tensor ? PyBUF_ND : PyBUF_CONTIG) < 0) {
        PyErr_Clear();
        return false;
    }
    const bool fits =
        is_usable(self) && (self->writable || !to_tensor) && has_layout_of(&view, &self->tensor);
    if (fits && to_tensor)
        memmove(self->tensor.data, view.buf, self->tensor.bytes);
    else if (fits)
        memmove(view.buf, self->tensor.data, self->tensor.bytes);
    PyBuffer_Release(&view);
    return fits;
}

static PyObject *port_write(PyObject *object, PyObject *value) {
    py_port *self = (py_port *)object;
    const py_module_state *state = PyType_GetModuleState(Py_TYPE(object));
    if ((PyObject *)Py_TYPE(value) != self->array_type)
        Py_RETURN_FALSE;
    PyObject *dtype = PyObject_GetAttr(value, state->dtype_name);
    if (!dtype)
        return NULL;
    const bool is_same_type = dtype == self->dtype;
    Py_DECREF(dtype);
    return PyBool_FromLong(is_same_type && copy_array(self, value, true));
}

// A new array of the tensor's shape. It uses the memory of `view`, or its own if that is NULL.
static PyObject *make_array(py_port *self, PyObject *view) {
    const uint64_t layout = self->layout;
    const midge_shape extents = self->tensor.shape;
    PyObject *shape = self->shape ? Py_NewRef(self->shape) : py_shape_tuple(&extents);
    if (!shape)
        return NULL;
    if (!self->shape && self->layout == layout)
        self->shape = Py_NewRef(shape);
    PyObject *array =
        PyObject_CallFunctionObjArgs(self->array_type, shape, self->dtype, view, NULL);
    Py_DECREF(shape);
    return array;
}

static PyObject *port_read(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    py_port *self = (py_port *)object;
    if (!is_usable(self))
        Py_RETURN_NONE;
    PyObject *array = make_array(self, NULL);
    if (!array || copy_array(self, array, false))
        return array;
    Py_DECREF(array);
    Py_RETURN_NONE;
}

static PyObject *port_view(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    py_port *self = (py_port *)object;
    if (!is_usable(self))
        Py_RETURN_NONE;
    PyObject *view = py_view_create(self->owner, &self->tensor, self->writable);
    PyObject *array = view ? make_array(self, view) : NULL;
    Py_XDECREF(view);
    return array;
}

static PyMethodDef port_methods[] = {
    {"write", port_write, METH_O},
    {"read", port_read, METH_NOARGS},
    {"view", port_view, METH_NOARGS},
    {0},
};

static PyType_Slot port_slots[] = {
    {Py_tp_dealloc, port_dealloc},
    {Py_tp_methods, port_methods},
    {0},
};

PyType_Spec py_port_spec = {
    .name = "midge._native.Port",
    .basicsize = sizeof(py_port),
    .flags = Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = port_slots,
};
