// A language model with one generator, from the library in generate/.

#include "extension.h"

#include "midge/generate.h"

typedef struct {
    PyObject base;
    midge_lm *lm;
    midge_generator *generator; // NULL until `plan` is called.
    PyObject *plan_arguments;   // They keep the name of the instruction set alive.
    py_watcher watcher;
    midge_profiler profiler;
    bool busy; // A thread is computing without the GIL.
} py_generator;

// Opening -----------------------------------------------------------------------------------------

static PyObject *generator_new(PyTypeObject *type, PyObject *arguments,
                               PyObject *Py_UNUSED(keywords)) {
    PyObject *path;
    if (!PyArg_ParseTuple(arguments, "O&", PyUnicode_FSConverter, &path))
        return NULL;
    py_generator *self = (py_generator *)PyType_GenericAlloc(type, 0);
    midge_error error;
    if (self && midge_lm_open(PyBytes_AsString(path), &self->lm, &error) != MIDGE_OK) {
        Py_CLEAR(self);
        py_raise(PyExc_ValueError, &error);
    }
    Py_DECREF(path);
    return (PyObject *)self;
}

static void generator_dealloc(PyObject *object) {
    const py_generator *self = (py_generator *)object;
    midge_generator_free(self->generator);
    midge_lm_free(self->lm);
    Py_XDECREF(self->plan_arguments);
    py_free_instance(object);
}

static PyObject *string_bytes(midge_string string) {
    return PyBytes_FromStringAndSize(string.bytes, (Py_ssize_t)string.size);
}

static PyObject *marker_pair(const midge_lm_marker *marker) {
    const midge_vector tokens = {(const uint8_t *)marker->tokens, (uint32_t)marker->token_count};
    return Py_BuildValue("NN", py_extents_tuple(tokens), string_bytes(marker->text));
}

static PyObject *affix_pair(midge_lm_affixes affixes) {
    return Py_BuildValue("NN", string_bytes(affixes.prefix), string_bytes(affixes.suffix));
}

static PyObject *list_stops(const midge_lm_info *info) {
    PyObject *list = PyList_New((Py_ssize_t)info->stop_count);
    for (size_t i = 0; list && i < info->stop_count; i++) {
        PyObject *stop = marker_pair(&info->stops[i]);
        if (!stop || PyList_SetItem(list, (Py_ssize_t)i, stop) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *generator_describe(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    const midge_lm_info *info = midge_lm_describe(((py_generator *)object)->lm);
    const midge_sampling *sampling = info->sampling;
    // clang-format off
    return Py_BuildValue(
        "{si si sN sN sN sN s{sNsNsN} sN sN sN s(dId)}",
        "vocabulary_size", (int)info->vocabulary_size,
        "context_length", (int)info->context_length,
        "keeps_every_position", PyBool_FromLong(info->keeps_every_position),
        "is_sentencepiece", PyBool_FromLong(info->tokenizer_kind == MIDGE_SENTENCEPIECE),
        "tokenizer", string_bytes(info->tokenizer),
        "chat_template", string_bytes(info->chat_template),
        "affixes", "system", affix_pair(info->system), "user", affix_pair(info->user),
                   "assistant", affix_pair(info->assistant),
        "start", marker_pair(&info->start),
        "padding", marker_pair(&info->padding),
        "stops", list_stops(info),
        "sampling", (double)sampling->temperature, (unsigned)sampling->top_k, (double)sampling->top_p);
    // clang-format on
}

// Computing ---------------------------------------------------------------------------------------

static bool is_ready(const py_generator *self, bool should_be_planned) {
    if (!self->busy && (self->generator != NULL) == should_be_planned)
        return true;
    PyErr_SetString(PyExc_RuntimeError, "the generator is in use, or was not planned exactly once");
    return false;
}

static void cancel_generator(void *self) {
    midge_generator_cancel(((py_generator *)self)->generator);
}

static void release_gil(py_generator *self) {
    self->busy = true;
    self->profiler = py_watch(&self->watcher, PyEval_SaveThread(), cancel_generator, self);
}

// Returns false if there is an exception, which may have come from a signal handler.
static bool retake_gil(py_generator *self, midge_status status, const midge_error *error) {
    PyEval_RestoreThread(self->watcher.thread);
    self->busy = false;
    if (status != MIDGE_OK && !PyErr_Occurred())
        py_raise(status == MIDGE_ERROR_CANCELLED ? PyExc_InterruptedError : PyExc_RuntimeError,
                 error);
    return !PyErr_Occurred();
}

static PyObject *generator_plan(PyObject *object, PyObject *arguments) {
    py_generator *self = (py_generator *)object;
    midge_options options = MIDGE_OPTIONS_INIT;
    unsigned threads;
    int given_padding;
    if (!PyArg_ParseTuple(arguments, "Izi", &threads, &options.instruction_set, &given_padding) ||
        !is_ready(self, false))
        return NULL;
    options.threads = threads;
    const int32_t padding = given_padding;
    const midge_generator_options wanted = {sizeof wanted, &options, &self->profiler,
                                            padding < 0 ? NULL : &padding};
    midge_generator *made;
    midge_error error;
    release_gil(self);
    if (!retake_gil(self, midge_generator_create(self->lm, &wanted, &made, &error), &error))
        return NULL;
    self->generator = made;
    self->plan_arguments = Py_NewRef(arguments);
    return Py_NewRef(Py_None);
}

static PyObject *generator_start(PyObject *object, PyObject *arguments) {
    const py_generator *self = (py_generator *)object;
    const char *prompt, *stops; // The contents of `bytes`, which are aligned for any number.
    Py_ssize_t prompt_bytes, stop_bytes;
    midge_sampling sampling = MIDGE_SAMPLING_INIT;
    unsigned top_k;
    unsigned long long seed;
    int ignores_stops;
    if (!PyArg_ParseTuple(arguments, "y#fIfKy#p", &prompt, &prompt_bytes, &sampling.temperature,
                          &top_k, &sampling.top_p, &seed, &stops, &stop_bytes, &ignores_stops) ||
        !is_ready(self, true))
        return NULL;
    sampling.top_k = top_k;
    sampling.seed = seed;
    sampling.stop_tokens = (const void *)stops;
    sampling.stop_token_count = (size_t)stop_bytes / sizeof(int32_t);
    sampling.ignore_stop_tokens = ignores_stops;
    midge_error error;
    if (midge_generator_start(self->generator, (const void *)prompt,
                              (size_t)prompt_bytes / sizeof(int32_t), &sampling,
                              &error) != MIDGE_OK)
        return py_raise(PyExc_ValueError, &error);
    return PyLong_FromSize_t(midge_generator_cached(self->generator));
}

static PyObject *generator_next(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    py_generator *self = (py_generator *)object;
    if (!is_ready(self, true))
        return NULL;
    int32_t token;
    midge_error error;
    release_gil(self);
    const midge_status status = midge_generator_next(self->generator, &token, &error);
    return retake_gil(self, status, &error) ? PyLong_FromLong(token) : NULL;
}

static PyObject *generator_logits(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    py_generator *self = (py_generator *)object;
    if (!is_ready(self, true))
        return NULL;
    const float *logits;
    midge_error error;
    release_gil(self);
    if (!retake_gil(self, midge_generator_logits(self->generator, &logits, &error), &error))
        return NULL;
    const size_t bytes = (size_t)midge_lm_describe(self->lm)->vocabulary_size * sizeof *logits;
    return PyByteArray_FromStringAndSize((const char *)logits, (Py_ssize_t)bytes);
}

static PyObject *generator_cancel(PyObject *object, PyObject *Py_UNUSED(arguments)) {
    cancel_generator(object);
    return Py_NewRef(Py_None);
}

static PyMethodDef generator_methods[] = {
    {"describe", generator_describe, METH_NOARGS},
    {"plan", generator_plan, METH_VARARGS},
    {"start", generator_start, METH_VARARGS},
    {"next", generator_next, METH_NOARGS},
    {"logits", generator_logits, METH_NOARGS},
    {"cancel", generator_cancel, METH_NOARGS},
    {0},
};

PyType_Spec py_generator_spec = {
    .name = "midge._native.Generator",
    .basicsize = sizeof(py_generator),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
    .slots = (PyType_Slot[]){{Py_tp_new, generator_new},
                             {Py_tp_dealloc, generator_dealloc},
                             {Py_tp_methods, generator_methods},
                             {0}},
};
