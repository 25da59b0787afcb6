#include "extension.h"

#include "runtime/heap/inspect.h"

void py_free_instance(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}

PyObject *py_raise(PyObject *exception, const midge_error *error) {
    if (error->status == MIDGE_ERROR_ARGUMENT)
        exception = PyExc_ValueError;
    else if (error->status == MIDGE_ERROR_MEMORY)
        exception = PyExc_MemoryError;
    // Unlike PyErr_SetString, this accepts a message that quotes a name which is not UTF-8.
    return PyErr_Format(exception, "%s", error->message);
}

bool py_check_file(const midge_model *model) {
    midge_error error;
    const bool is_unchanged = midge_model_check(model, &error) == MIDGE_OK;
    if (!is_unchanged)
        py_raise(PyExc_RuntimeError, &error);
    return is_unchanged;
}

bool py_read_index(PyObject *object, const char *thing, uint32_t count, uint32_t *index) {
    const Py_ssize_t value = PyNumber_AsSsize_t(object, NULL);
    if (value == -1 && PyErr_Occurred())
        return false;
    if (value < 0 || (size_t)value >= count) {
        PyErr_Format(PyExc_ValueError, "there is no %s %S: there are %u, numbered from 0", thing,
                     object, (unsigned)count);
        return false;
    }
    *index = (uint32_t)value;
    return true;
}

PyObject *py_extents_tuple(midge_vector extents) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)extents.count);
    for (uint32_t axis = 0; tuple && axis < extents.count; axis++) {
        PyObject *extent = PyLong_FromLong(midge_vector_int32(extents, axis));
        if (!extent || PyTuple_SetItem(tuple, (Py_ssize_t)axis, extent) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *py_shape_tuple(const midge_shape *shape) {
    return py_extents_tuple((midge_vector){(const uint8_t *)shape->dims, (uint32_t)shape->rank});
}

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type) {
    *type = (PyTypeObject *)PyType_FromModuleAndSpec(module, spec, NULL);
    return *type && PyModule_AddType(module, *type) == 0;
}

static int fill_module(PyObject *module) {
    py_module_state *state = PyModule_GetState(module);
    state->dtype_name = PyUnicode_InternFromString("dtype");
    PyTypeObject *generator_type = NULL; // Only the module needs to keep this one.
    const bool filled = state->dtype_name && add_type(module, &py_port_spec, &state->port_type) &&
                        add_type(module, &py_model_spec, &state->model_type) &&
                        add_type(module, &py_interpreter_spec, &state->interpreter_type) &&
                        add_type(module, &py_view_spec, &state->view_type) &&
                        add_type(module, &py_generator_spec, &generator_type) &&
                        PyModule_AddStringConstant(module, "VERSION", midge_version()) == 0;
    Py_XDECREF((PyObject *)generator_type);
    return filled ? 0 : -1;
}

// Py_VISIT needs these names for the parameters.
static int traverse_module(PyObject *module, visitproc visit, void *arg) {
    const py_module_state *state = PyModule_GetState(module);
    Py_VISIT(state->model_type);
    Py_VISIT(state->interpreter_type);
    Py_VISIT(state->view_type);
    Py_VISIT(state->port_type);
    return 0;
}

static int clear_module(PyObject *module) {
    py_module_state *state = PyModule_GetState(module);
    Py_CLEAR(state->model_type);
    Py_CLEAR(state->interpreter_type);
    Py_CLEAR(state->view_type);
    Py_CLEAR(state->port_type);
    Py_CLEAR(state->dtype_name);
    return 0;
}

static void free_module(void *module) {
    clear_module(module);
}

static PyMethodDef functions[] = {
    {"load_delegate", py_load_delegate, METH_VARARGS},
    {0},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "midge._native",
    .m_size = sizeof(py_module_state),
    .m_methods = functions,
    .m_slots = (PyModuleDef_Slot[]){{Py_mod_exec, fill_module}, {0}},
    .m_traverse = traverse_module,
    .m_clear = clear_module,
    .m_free = free_module,
};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    return PyModuleDef_Init(&definition);
}
