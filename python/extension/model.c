#include "extension.h"

#include "base/type.h"
#include "format/metadata.h"
#include "runtime/heap/inspect.h"

// Opening -----------------------------------------------------------------------------------------

// Takes ownership of `model`, even on failure.
static PyObject *wrap_model(PyObject *type, midge_model *model, PyObject *content) {
    py_model *self = PyObject_New(py_model, (PyTypeObject *)type);
    if (!self) {
        midge_model_free(model);
        return NULL;
    }
    self->model = model;
    self->content = Py_XNewRef(content);
    return (PyObject *)self;
}

static PyObject *model_open(PyObject *type, PyObject *path) {
    PyObject *encoded;
    if (!PyUnicode_FSConverter(path, &encoded))
        return NULL;
    midge_model *model;
    midge_error error;
    const midge_status status = midge_model_open(PyBytes_AsString(encoded), &model, &error);
    Py_DECREF(encoded);
    return status == MIDGE_OK ? wrap_model(type, model, NULL) : py_raise(PyExc_ValueError, &error);
}

// Accepts only immutable `bytes`, since a model is validated once and must not change afterwards.
static PyObject *model_from_bytes(PyObject *type, PyObject *content) {
    char *bytes;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(content, &bytes, &size) < 0)
        return NULL;
    midge_model *model;
    midge_error error;
    if (midge_model_from_bytes(bytes, (size_t)size, &model, &error) != MIDGE_OK)
        return py_raise(PyExc_ValueError, &error);
    return wrap_model(type, model, content);
}

static PyObject *model_find_weights(PyObject *object, PyObject *arguments) {
    PyObject *folder, *encoded = NULL;
    int allow_outside;
    if (!PyArg_ParseTuple(arguments, "Op", &folder, &allow_outside) ||
        (folder != Py_None && !PyUnicode_FSConverter(folder, &encoded)))
        return NULL;
    midge_error error;
    const midge_status status =
        midge_model_find_weights(((py_model *)object)->model,
                                 encoded ? PyBytes_AsString(encoded) : NULL, allow_outside, &error);
    Py_XDECREF(encoded);
    return status == MIDGE_OK ? Py_NewRef(Py_None) : py_raise(PyExc_ValueError, &error);
}

static PyObject *model_has_weights_files(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    return PyBool_FromLong(midge_model_has_weights_files(((py_model *)object)->model));
}

static void model_dealloc(PyObject *object) {
    const py_model *self = (py_model *)object;
    midge_model_free(self->model);
    Py_XDECREF(self->content);
    py_free_instance(object);
}

// The graph ---------------------------------------------------------------------------------------

static midge_file file_of(const PyObject *object) {
    return midge_model_file(((const py_model *)object)->model);
}

static bool find_subgraph(const PyObject *object, PyObject *number, midge_subgraph *subgraph) {
    const midge_file file = file_of(object);
    uint32_t index;
    if (!py_read_index(number, "subgraph", midge_file_vector(file, TFL_MODEL_SUBGRAPHS).count,
                       &index))
        return false;
    *subgraph = midge_file_subgraph(file, index);
    return true;
}

static PyObject *vector_bytes(midge_vector vector, size_t element_size) {
    return PyBytes_FromStringAndSize((const char *)vector.items,
                                     (Py_ssize_t)(vector.count * element_size));
}

// Copies bytes that may lie in a memory-mapped file, checking before and after that the file has
// not changed. Returns None if `bytes` is NULL.
static PyObject *copy_from_file(const PyObject *object, const void *bytes, size_t size) {
    const midge_model *model = ((const py_model *)object)->model;
    PyObject *copy = py_check_file(model) ? Py_BuildValue("y#", bytes, (Py_ssize_t)size) : NULL;
    if (copy && !py_check_file(model))
        Py_CLEAR(copy);
    return copy;
}

static PyObject *model_content(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    const midge_model *model = ((const py_model *)object)->model;
    return copy_from_file(object, midge_model_bytes(model), midge_model_size(model));
}

static PyObject *model_subgraph_count(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    return PyLong_FromSize_t(midge_file_vector(file_of(object), TFL_MODEL_SUBGRAPHS).count);
}

static PyObject *model_tensor_count(PyObject *object, PyObject *number) {
    midge_subgraph subgraph;
    return find_subgraph(object, number, &subgraph) ? PyLong_FromSize_t(subgraph.tensors.count)
                                                    : NULL;
}

static PyObject *model_ports(PyObject *object, PyObject *number) {
    midge_subgraph subgraph;
    if (!find_subgraph(object, number, &subgraph))
        return NULL;
    return Py_BuildValue("NN", vector_bytes(subgraph.inputs, sizeof(int32_t)),
                         vector_bytes(subgraph.outputs, sizeof(int32_t)));
}

static PyObject *model_nodes(PyObject *object, PyObject *number) {
    midge_subgraph subgraph;
    if (!find_subgraph(object, number, &subgraph))
        return NULL;
    PyObject *list = PyList_New((Py_ssize_t)subgraph.nodes.count);
    for (uint32_t i = 0; list && i < subgraph.nodes.count; i++) {
        const midge_file_node node = midge_file_node_at(&subgraph, i);
        const char *name = midge_opcode_name(midge_file_opcode(subgraph.file, node.opcode_index));
        PyObject *item =
            Py_BuildValue("yNN", name ? name : "", vector_bytes(node.inputs, sizeof(int32_t)),
                          vector_bytes(node.outputs, sizeof(int32_t)));
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *port_list(const midge_entry *entry, size_t first, uint32_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (uint32_t i = 0; list && i < count; i++) {
        const midge_port port = midge_entry_port(entry, first + i);
        PyObject *item = Py_BuildValue("yi", port.alias, (int)port.tensor);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *model_signatures(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    const midge_file file = file_of(object);
    const uint32_t count = midge_file_vector(file, TFL_MODEL_SIGNATURE_DEFS).count;
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (uint32_t i = 0; list && i < count; i++) {
        const midge_entry entry = midge_file_entry(file, (int32_t)i);
        midge_error error;
        const bool is_sound = midge_file_check_signature(file, i, &error) == MIDGE_OK;
        PyObject *item =
            Py_BuildValue("yINNz", midge_file_signature_key(file, i),
                          (unsigned)entry.subgraph.index, port_list(&entry, 0, entry.inputs.count),
                          port_list(&entry, entry.inputs.count, entry.outputs.count),
                          is_sound ? NULL : error.message);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *model_has_unknown_builtin(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    const midge_file file = file_of(object);
    for (uint32_t i = 0; i < midge_file_vector(file, TFL_MODEL_OPERATOR_CODES).count; i++) {
        if (!midge_opcode_name(midge_file_opcode(file, i)))
            Py_RETURN_TRUE;
    }
    Py_RETURN_FALSE;
}

// Tensors -----------------------------------------------------------------------------------------

typedef struct {
    midge_subgraph subgraph;
    midge_tensor tensor;
    midge_table table;
} found_tensor;

static bool find_tensor(const PyObject *object, PyObject *arguments, found_tensor *found) {
    PyObject *subgraph_number, *tensor_number;
    uint32_t index;
    if (!PyArg_ParseTuple(arguments, "OO", &subgraph_number, &tensor_number) ||
        !find_subgraph(object, subgraph_number, &found->subgraph) ||
        !py_read_index(tensor_number, "tensor", found->subgraph.tensors.count, &index))
        return false;
    found->tensor = midge_file_tensor(&found->subgraph, (int32_t)index);
    found->table = midge_vector_table(found->subgraph.tensors, index);
    return true;
}

static PyObject *model_tensor(PyObject *object, PyObject *arguments) {
    found_tensor found;
    if (!find_tensor(object, arguments, &found))
        return NULL;
    const midge_tensor *tensor = &found.tensor;
    const midge_vector shape = midge_table_vector(found.table, TFL_TENSOR_SHAPE);
    const midge_vector signature = midge_table_vector(found.table, TFL_TENSOR_SHAPE_SIGNATURE);
    return Py_BuildValue("ysNN", tensor->name, midge_type_name(tensor->type),
                         py_extents_tuple(shape),
                         py_extents_tuple(signature.count == shape.count ? signature : shape));
}

static PyObject *model_constant(PyObject *object, PyObject *arguments) {
    found_tensor found;
    if (!find_tensor(object, arguments, &found))
        return NULL;
    return copy_from_file(object, found.tensor.data, found.tensor.bytes);
}

static PyObject *model_quantization(PyObject *object, PyObject *arguments) {
    found_tensor found;
    if (!find_tensor(object, arguments, &found))
        return NULL;
    const midge_quantization affine = midge_file_quantization(&found.subgraph, found.tensor.index);
    return Py_BuildValue("NNi", vector_bytes(affine.scales, sizeof(float)),
                         vector_bytes(affine.zero_points, sizeof(int64_t)), (int)affine.axis);
}

static PyObject *model_blocks(PyObject *object, PyObject *arguments) {
    found_tensor found;
    if (!find_tensor(object, arguments, &found))
        return NULL;
    const midge_table blocks =
        midge_table_member(midge_table_child(found.table, TFL_TENSOR_QUANTIZATION),
                           TFL_QUANTIZATION_PARAMETERS_DETAILS, &midge_tflite_schema,
                           TFL_BLOCKWISE_QUANTIZATION_SCALES);
    if (!blocks.start)
        Py_RETURN_NONE;
    return Py_BuildValue("iii", (int)midge_table_integer(blocks, TFL_BLOCKWISE_QUANTIZATION_SCALES),
                         (int)midge_table_integer(blocks, TFL_BLOCKWISE_QUANTIZATION_ZERO_POINTS),
                         (int)midge_table_integer(blocks, TFL_BLOCKWISE_QUANTIZATION_BLOCK_SIZE));
}

// Sparsity ----------------------------------------------------------------------------------------

static PyObject *sparse_indices(midge_table dimension, midge_field field) {
    static const struct {
        midge_field values;
        midge_type type;
    } kinds[] = {
        {TFL_INT32_VECTOR_VALUES, MIDGE_INT32},
        {TFL_UINT16_VECTOR_VALUES, MIDGE_UINT16},
        {TFL_UINT8_VECTOR_VALUES, MIDGE_UINT8},
    };
    midge_vector values = {0};
    midge_type type = MIDGE_INT32;
    for (size_t i = 0; i < MIDGE_COUNT(kinds) && !values.items; i++) {
        const midge_table member =
            midge_table_member(dimension, field, &midge_tflite_schema, kinds[i].values);
        values = midge_table_vector(member, kinds[i].values);
        type = kinds[i].type;
    }
    return Py_BuildValue("Ns", vector_bytes(values, midge_type_size(type)), midge_type_name(type));
}

static PyObject *sparse_dimension(midge_table dimension) {
    if (midge_table_integer(dimension, TFL_DIMENSION_METADATA_FORMAT) == TFL_DIMENSION_TYPE_DENSE)
        return PyLong_FromLongLong(
            midge_table_integer(dimension, TFL_DIMENSION_METADATA_DENSE_SIZE));
    return Py_BuildValue("NN", sparse_indices(dimension, TFL_DIMENSION_METADATA_ARRAY_SEGMENTS),
                         sparse_indices(dimension, TFL_DIMENSION_METADATA_ARRAY_INDICES));
}

static PyObject *sparse_dimensions(midge_vector dimensions) {
    PyObject *list = PyList_New((Py_ssize_t)dimensions.count);
    for (uint32_t i = 0; list && i < dimensions.count; i++) {
        PyObject *item = sparse_dimension(midge_vector_table(dimensions, i));
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *model_sparsity(PyObject *object, PyObject *arguments) {
    found_tensor found;
    if (!find_tensor(object, arguments, &found))
        return NULL;
    const midge_table table = midge_table_child(found.table, TFL_TENSOR_SPARSITY);
    if (!table.start)
        Py_RETURN_NONE;
    const midge_vector order = midge_table_vector(table, TFL_SPARSITY_PARAMETERS_TRAVERSAL_ORDER);
    const midge_vector block_map = midge_table_vector(table, TFL_SPARSITY_PARAMETERS_BLOCK_MAP);
    const midge_vector dimensions = midge_table_vector(table, TFL_SPARSITY_PARAMETERS_DIM_METADATA);
    return Py_BuildValue("NNN", vector_bytes(order, sizeof(int32_t)),
                         vector_bytes(block_map, sizeof(int32_t)), sparse_dimensions(dimensions));
}

// Metadata ----------------------------------------------------------------------------------------

static PyObject *ports_metadata(const midge_metadata *metadata, const midge_entry *entry,
                                size_t first, uint32_t count) {
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (uint32_t i = 0; list && i < count; i++) {
        const midge_tensor_metadata port = midge_metadata_of(metadata, entry, first + i);
        PyObject *item = Py_BuildValue(
            "i((yyy)(NN)(II))", (int)midge_entry_port(entry, first + i).tensor, port.name,
            port.description, port.labels, vector_bytes(port.mean, sizeof(float)),
            vector_bytes(port.std, sizeof(float)), (unsigned)port.sample_rate,
            (unsigned)port.channels);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *model_metadata(PyObject *object, PyObject *arguments) {
    const midge_model *model = ((const py_model *)object)->model;
    const char *signature;
    Py_ssize_t length;
    if (!PyArg_ParseTuple(arguments, "z#", &signature, &length) || !py_check_file(model))
        return NULL;
    midge_entry entry;
    midge_metadata metadata;
    midge_error error;
    if (midge_model_entry(model, signature, &entry, &error) ||
        midge_metadata_read(file_of(object), &metadata, &error))
        return py_raise(PyExc_ValueError, &error);
    return Py_BuildValue(
        "(yyyyy)NN", metadata.name, metadata.description, metadata.version, metadata.author,
        metadata.license, ports_metadata(&metadata, &entry, 0, entry.inputs.count),
        ports_metadata(&metadata, &entry, entry.inputs.count, entry.outputs.count));
}

// The type ----------------------------------------------------------------------------------------

static PyMethodDef methods[] = {
    {"open", model_open, METH_O | METH_CLASS},
    {"from_bytes", model_from_bytes, METH_O | METH_CLASS},
    {"find_weights", model_find_weights, METH_VARARGS},
    {"has_weights_files", model_has_weights_files, METH_NOARGS},
    {"content", model_content, METH_NOARGS},
    {"subgraph_count", model_subgraph_count, METH_NOARGS},
    {"tensor_count", model_tensor_count, METH_O},
    {"ports", model_ports, METH_O},
    {"nodes", model_nodes, METH_O},
    {"signatures", model_signatures, METH_NOARGS},
    {"has_unknown_builtin", model_has_unknown_builtin, METH_NOARGS},
    {"tensor", model_tensor, METH_VARARGS},
    {"constant", model_constant, METH_VARARGS},
    {"quantization", model_quantization, METH_VARARGS},
    {"blocks", model_blocks, METH_VARARGS},
    {"sparsity", model_sparsity, METH_VARARGS},
    {"metadata", model_metadata, METH_VARARGS},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, model_dealloc},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec py_model_spec = {
    .name = "midge._native.Model",
    .basicsize = sizeof(py_model),
    .flags = Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = slots,
};
