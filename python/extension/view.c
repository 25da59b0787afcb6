// A view is counted for as long as it lives, not just while its buffer is exported: NumPy releases
// a buffer at once, and keeps the exporter as the array's base.

#include "extension.h"

PyObject *py_view_create(py_interpreter *owner_of_data, const midge_tensor *tensor, bool writable) {
    const py_module_state *state = PyType_GetModuleState(Py_TYPE((PyObject *)owner_of_data));
    py_view *self = PyObject_New(py_view, state->view_type);
    if (!self)
        return NULL;
    self->owner_of_data = (py_interpreter *)Py_NewRef((PyObject *)owner_of_data);
    self->data = tensor->data;
    self->bytes = tensor->bytes;
    self->writable = writable;
    owner_of_data->views++;
    return (PyObject *)self;
}

static void view_dealloc(PyObject *object) {
    const py_view *self = (py_view *)object;
    self->owner_of_data->views--;
    Py_DECREF((PyObject *)self->owner_of_data);
    py_free_instance(object);
}

static int view_get_buffer(PyObject *object, Py_buffer *view, int flags) {
    const py_view *self = (py_view *)object;
    return PyBuffer_FillInfo(view, object, self->data, (Py_ssize_t)self->bytes, !self->writable,
                             flags);
}

static PyType_Slot slots[] = {
    {Py_tp_dealloc, view_dealloc},
    {Py_bf_getbuffer, view_get_buffer},
    {0},
};

PyType_Spec py_view_spec = {
    .name = "midge._native.View",
    .basicsize = sizeof(py_view),
    .flags = Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = slots,
};
