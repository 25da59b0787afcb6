// Binds Python buffers, such as NumPy arrays, to a model's inputs and outputs.

#include "extension.h"

static bool find_position(const midge_entry *entry, bool is_input, int tensor, int32_t *position) {
    *position = MIDGE_NO_POSITION;
    const size_t first = is_input ? 0 : entry->inputs.count;
    for (uint32_t i = 0; tensor >= 0 && i < (is_input ? entry->inputs : entry->outputs).count;
         i++) {
        if (midge_entry_port(entry, first + i).tensor == tensor) {
            *position = (int32_t)i;
            return true;
        }
    }
    if (tensor >= 0)
        PyErr_Format(PyExc_ValueError, "tensor %d is not an %s of the plan", tensor,
                     is_input ? "input" : "output");
    return tensor < 0;
}

bool py_read_bound_buffers(PyObject *pairs, const midge_entry *entry, py_bindings *bindings) {
    const size_t count = (size_t)PyTuple_Size(pairs);
    *bindings = (py_bindings){PyMem_Calloc(count, sizeof(midge_bound_buffer)),
                              PyMem_Calloc(count, sizeof(Py_buffer))};
    if (!bindings->declared || !bindings->views) {
        PyErr_NoMemory();
        return false;
    }
    bindings->count = count;
    for (size_t i = 0; i < count; i++) {
        int input, output;
        if (!PyArg_Parse(PyTuple_GetItem(pairs, (Py_ssize_t)i), "(ii)", &input, &output) ||
            !find_position(entry, true, input, &bindings->declared[i].input) ||
            !find_position(entry, false, output, &bindings->declared[i].output))
            return false;
    }
    return true;
}

bool py_bind(py_bindings *bindings, midge_interpreter *interpreter, size_t number,
             Py_buffer *view) {
    const bool is_written =
        number < bindings->count && bindings->declared[number].output != MIDGE_NO_POSITION;
    if (is_written && view->obj && view->readonly) {
        PyErr_SetString(PyExc_ValueError, "an output's buffer is read-only");
        return false;
    }
    const midge_binding binding = {sizeof binding, MIDGE_HOST_MEMORY, view->buf, (size_t)view->len};
    midge_error error;
    if (midge_bind(interpreter, number, view->obj ? &binding : NULL, &error) != MIDGE_OK) {
        py_raise(PyExc_ValueError, &error);
        return false;
    }
    const Py_buffer earlier = bindings->views[number];
    bindings->views[number] = *view;
    *view = earlier;
    return true;
}

bool py_is_writable(const py_member *member, Py_ssize_t position, const midge_tensor *tensor) {
    const py_bindings *bindings = &member->bindings;
    for (size_t i = 0; i < bindings->count; i++) {
        if (bindings->views[i].obj && bindings->views[i].buf == tensor->data &&
            bindings->views[i].readonly)
            return false;
    }
    return midge_input(member->interpreter, (size_t)position).index == tensor->index;
}

void py_release_bindings(py_bindings *bindings) {
    for (size_t i = 0; i < bindings->count; i++)
        PyBuffer_Release(&bindings->views[i]);
    PyMem_Free(bindings->views);
    PyMem_Free(bindings->declared);
}
