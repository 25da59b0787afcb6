// Runs a model while checking now and then for signals. Python's handlers decide whether the run
// continues: Ctrl-C stops it, but a handler that raises no exception does not.

#include "extension.h"

#include "os/os.h"
#include "runtime/heap/inspect.h"

enum {
    // Read the clock only this often: a small model's step takes little longer than a reading.
    STEPS_PER_LOOK = 8,
    NANOSECONDS_PER_CHECK = 50000000, // Getting the GIL can take 5 ms.
};

static void leave_python(const py_watcher *self) {
    if (PyErr_Occurred())
        self->cancel(self->running);
    PyEval_SaveThread();
}

// Asks the threading module, because the stable ABI has no function for this.
static bool is_main_thread(void) {
    PyObject *threading = PyImport_ImportModule("threading");
    PyObject *thread = threading ? PyObject_CallMethod(threading, "main_thread", NULL) : NULL;
    PyObject *number = thread ? PyObject_GetAttrString(thread, "ident") : NULL;
    const bool is_main = number && PyLong_AsUnsignedLong(number) == PyThread_get_thread_ident();
    Py_XDECREF(number);
    Py_XDECREF(thread);
    Py_XDECREF(threading);
    return is_main;
}

static void check_signals(void *user, int32_t Py_UNUSED(node), const char *Py_UNUSED(kernel),
                          uint64_t Py_UNUSED(ticks)) {
    py_watcher *self = user;
    if (++self->steps % STEPS_PER_LOOK || midge_os_now() < self->next_check)
        return;
    PyEval_RestoreThread(self->thread);
    const bool should_continue = PyErr_CheckSignals() == 0 && is_main_thread();
    leave_python(self);
    self->next_check = should_continue ? midge_os_now() + NANOSECONDS_PER_CHECK : UINT64_MAX;
}

// No check for signals is needed here: Python handles them while it runs `report`.
static void report_step(void *user, int32_t node, const char *kernel, uint64_t ticks) {
    const py_watcher *self = user;
    PyEval_RestoreThread(self->thread);
    Py_XDECREF(
        PyObject_CallFunction(self->report, "isK", (int)node, kernel, (unsigned long long)ticks));
    leave_python(self);
}

static uint64_t read_clock(void *Py_UNUSED(user)) {
    return midge_os_now();
}

static uint64_t skip_clock(void *Py_UNUSED(user)) {
    return 0;
}

midge_profiler py_watch(py_watcher *watcher, PyThreadState *thread, void (*cancel)(void *),
                        void *running) {
    *watcher =
        (py_watcher){cancel, running, thread, .next_check = midge_os_now() + NANOSECONDS_PER_CHECK};
    return (midge_profiler){skip_clock, check_signals, watcher};
}

static void cancel_interpreter(void *interpreter) {
    midge_cancel(interpreter);
}

// With control flow, one short run does not show that the next will be short too.
static bool has_control_flow(const midge_model *model) {
    const midge_file file = midge_model_file(model);
    for (uint32_t i = 0; i < midge_file_vector(file, TFL_MODEL_OPERATOR_CODES).count; i++) {
        const int32_t code = midge_file_opcode(file, i).builtin;
        if (code == TFL_OP_WHILE || code == TFL_OP_IF || code == TFL_OP_STABLEHLO_CASE)
            return true;
    }
    return false;
}

midge_status py_run(py_interpreter *owner, midge_interpreter *interpreter, PyThreadState *thread,
                    PyObject *report, midge_error *error) {
    py_watcher self = {cancel_interpreter, interpreter, thread, report};
    if (report)
        return midge_invoke_profiled(interpreter, &(midge_profiler){read_clock, report_step, &self},
                                     error);
    if (owner->short_running == interpreter)
        return midge_invoke(interpreter, error);

    // Checking for signals slows the smallest models, so it stops once a run has proved short.
    const midge_profiler profiler = py_watch(&self, thread, cancel_interpreter, interpreter);
    const uint64_t first_check = self.next_check;
    const midge_status status = midge_invoke_profiled(interpreter, &profiler, error);
    if (status == MIDGE_OK && midge_os_now() < first_check && !has_control_flow(owner->model))
        owner->short_running = interpreter;
    return status;
}
