// Midge runs .tflite models.
//
//     midge_error error;
//     midge_model *model;
//     midge_interpreter *net;
//     if (midge_model_open("model.tflite", &model, &error) ||
//         midge_interpreter_create(model, NULL, &net, &error))
//         return puts(error.message);
//     midge_tensor input = midge_input(net, 0);
//     memcpy(input.data, pixels, input.bytes);
//     if (midge_invoke(net, &error))
//         return puts(error.message);
//     const float *scores = midge_output(net, 0).data;
//
// Without a heap, midge_interpreter_create_in replaces the first two calls.
//
// Any number of threads may share a model. An interpreter serves one thread at a time. The child of
// a fork may use any model, and on one thread any interpreter that was not in use at the time.

#ifndef MIDGE_MIDGE_H
#define MIDGE_MIDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// There is no dllimport, because the address of an imported midge_operator would not be a constant,
// and so could not go into a static operator table.
#if defined(_WIN32) && defined(MIDGE_BUILDING_DLL)
#define MIDGE_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define MIDGE_API __attribute__((visibility("default")))
#else
#define MIDGE_API
#endif

#define MIDGE_VERSION "0.1.0"

// The version of the library that is linked, which may be later than MIDGE_VERSION.
MIDGE_API const char *midge_version(void);

// Errors ------------------------------------------------------------------------------------------

typedef enum midge_status {
    MIDGE_OK = 0,
    MIDGE_ERROR_ARGUMENT = 1,    // The caller passed a bad argument.
    MIDGE_ERROR_SYSTEM = 2,      // The system refused a file or thread, or a file changed.
    MIDGE_ERROR_MEMORY = 3,      // The heap, max_memory or the caller's buffer has run out.
    MIDGE_ERROR_MODEL = 4,       // The model is damaged, inconsistent or unfit for its inputs.
    MIDGE_ERROR_UNSUPPORTED = 5, // The model needs something that Midge lacks, or is past a limit.
    MIDGE_ERROR_CANCELLED = 6,   // midge_cancel, or a waiting CIRCULAR_BUFFER, stopped the run.
} midge_status;

// Filled by a call that fails. Every function accepts NULL in its place.
typedef struct midge_error {
    midge_status status;
    int32_t node;         // The node at fault, numbered as in the file, or -1.
    size_t bytes_needed;  // When the caller's buffer is too small, the size to give. Otherwise 0.
    bool bytes_are_exact; // False if planning ran out of room: bytes_needed is then a minimum.
    char message[512];    // One line without control characters. Empty under MIDGE_NO_MESSAGES.
} midge_error;

// Tensors -----------------------------------------------------------------------------------------

typedef enum midge_type {
    MIDGE_TYPE_NONE = 0, // There is no such tensor.
    MIDGE_FLOAT32 = 1,
    MIDGE_FLOAT16 = 2,
    MIDGE_INT32 = 3,
    MIDGE_UINT8 = 4,
    MIDGE_INT64 = 5,
    MIDGE_STRING = 6,
    MIDGE_BOOL = 7,
    MIDGE_INT16 = 8,
    MIDGE_COMPLEX64 = 9,
    MIDGE_INT8 = 10,
    MIDGE_FLOAT64 = 11,
    MIDGE_COMPLEX128 = 12,
    MIDGE_UINT64 = 13,
    MIDGE_RESOURCE = 14,
    MIDGE_VARIANT = 15,
    MIDGE_UINT32 = 16,
    MIDGE_UINT16 = 17,
    MIDGE_INT4 = 18,
    MIDGE_BFLOAT16 = 19,
    MIDGE_INT2 = 20,
    MIDGE_UINT4 = 21,
    MIDGE_FLOAT8_E4M3FN = 22,
    MIDGE_FLOAT8_E5M2 = 23,
} midge_type;

// The name of a type in lower case, such as "int8".
MIDGE_API const char *midge_type_name(midge_type type);

#define MIDGE_MAX_RANK 8

typedef struct midge_shape {
    int32_t rank;
    int32_t dims[MIDGE_MAX_RANK];
} midge_shape;

// A description of a tensor. It owns nothing.
typedef struct midge_tensor {
    int32_t index;    // Its number in the file.
    midge_type type;  // MIDGE_TYPE_NONE, with every pointer NULL, when there is no such tensor.
    const char *name; // As in the file, so not always printable.
    midge_shape shape;
    void *data; // The elements in row-major order. Write only to the data of an input.
    size_t bytes;
    float scale; // real = scale * (element - zero_point). 0 unless the tensor has just one scale.
    int32_t zero_point;
} midge_tensor;

typedef struct midge_string {
    const char *bytes; // Without a terminator.
    size_t size;
} midge_string;

// An element of a MIDGE_STRING tensor, in row-major order. `bytes` is NULL if there is none.
MIDGE_API midge_string midge_string_at(const midge_tensor *tensor, size_t index);

// Options -----------------------------------------------------------------------------------------

// A registration: the code that runs one operator, for some types, on one back end.
// <midge/operators.h> declares them all.
typedef struct midge_operator midge_operator;

typedef struct midge_custom_operator midge_custom_operator; // See <midge/custom.h>.
typedef struct midge_plugin midge_plugin;                   // See <midge/plugin.h>.
typedef struct midge_bound_buffer midge_bound_buffer;       // See <midge/binding.h>.

typedef struct midge_model midge_model;
typedef struct midge_interpreter midge_interpreter;

// Start from MIDGE_OPTIONS_INIT. Zero is every field's default, and later releases add fields at
// the end. The operator table, the custom operators and their list, each plug-in and `warn_user`
// must last as long as the interpreter. The rest need not outlive the call that takes them.
typedef struct midge_options { // NOLINT(clang-analyzer-optin.performance.Padding): a fixed ABI.
    size_t size;               // sizeof(midge_options) in the caller's build.

    // Back ends in order of preference, such as "cpu,reference" (the default), "mcu" or
    // "reference". If `operators` is set, the default is the back ends that have registrations in
    // it. A node that no listed back end claims falls back to "reference".
    const char *backends;

    // The highest instruction set to use: "portable"; on x86-64, "avx2", "avxvnni", "avx512",
    // "avx512vnni" or "amx"; on Arm, "neon", "neondot" or "neoni8mm". A name from another
    // architecture means "portable". The default is the best that the machine has.
    const char *instruction_set;

    // One shape for each input, in place of those in the file.
    const midge_shape *input_shapes;

    // The operator table: the registrations that the interpreter may use. Firmware must list them,
    // and links no others. Where there is an operating system, the default is all of them.
    const midge_operator *const *operators;
    size_t operator_count;

    // Threads that work on an invoke, the caller's included. At most 256.
    uint32_t threads;

    // Saves memory by letting an invoke overwrite the inputs, which may then also share memory
    // with the outputs: read the outputs before setting the next inputs.
    bool overwrite_inputs;

    // Gives every tensor memory of its own, for midge_tensor_at to read after an invoke.
    bool keep_all_tensors;

    // Turns off Winograd's method for 3x3 convolutions. That method is faster, but its packed
    // weights take 16/9 of the memory for floats, and up to 8 times as much for int8.
    bool small_weights;

    // The key of the signature to run. Inputs and outputs then have the signature's order and
    // names. By default, the model's first subgraph runs.
    const char *signature;

    // Another interpreter of the same model to share state with, as the signatures of one model
    // expect. Both interpreters must be on the heap, and only one thread at a time may use the
    // pair.
    midge_interpreter *share_state_with;

    // The interpreter that was last made in the same buffer. It keeps working, and the new
    // interpreter shares its activation memory. So making or invoking either one overwrites the
    // inputs and outputs of both.
    const midge_interpreter *share_activations_with;

    // If not 0, the "mcu" back end streams any tensor of more bytes than this from one convolution
    // or pool to the next, and keeps only a few of that tensor's rows in memory. To find a value,
    // run `midge compile --interpreter --max-ram`.
    size_t max_tensor_bytes;

    // Two lists that end with NULL. If `operators` is set, it must include midge_op_custom for
    // custom operators and midge_op_plugins for plug-ins. Up to 4 plug-ins are offered each node in
    // turn, before Midge's back ends.
    const midge_custom_operator *const *custom_operators;
    const midge_plugin *const *plugins;

    // Called when the model will run, but not as asked: a plug-in has claimed nothing or has
    // failed, a back end has left nodes to the next one, or a rewritten model has failed its
    // checks.
    void (*warn)(void *user, const char *message);
    void *warn_user;

    // If not 0, the most bytes of heap to hold at once for tensors, state, the plan and the weights
    // that this interpreter packs. Any call that would need more fails instead. Interpreters that
    // share state share the first one's limit. Set a limit for a model that you do not trust. It
    // does not count threads' stacks, or what custom operators, plug-ins and delegates allocate.
    size_t max_memory;

    // The seed for random operators that have no seeds in the model. With 0, their numbers differ
    // for each interpreter on the heap, and are always the same for an interpreter in a buffer.
    size_t random_seed;

    // Runs the file's nodes as they are. By default, an interpreter on the heap that prefers "cpu"
    // first rewrites the model into a faster form, with the same integer results.
    bool skip_rewrites;

    // The inputs and outputs whose memory the caller will supply with midge_bind.
    const midge_bound_buffer *bound_buffers;
    size_t bound_buffer_count;

    // If not 0, the length in the file of an input axis that `input_shapes` or a resize may
    // shorten, such as the 128 tokens of a language model's prefill. Converters also write that
    // length into the constants of RESHAPE and SLICE nodes, which then follow the shorter axis.
    // Planning fails if other shapes hold it. Use this only for a model that does not compute with
    // the length, and does not split the axis into several.
    size_t variable_extent;
} midge_options;

// clang-format off
#define MIDGE_OPTIONS_INIT \
    {sizeof(midge_options), NULL, NULL, NULL, NULL, 0, 0, false, false, false, NULL, NULL, NULL, 0, \
     NULL, NULL, NULL, NULL, 0, 0, false, NULL, 0, 0}
// clang-format on

// On the heap -------------------------------------------------------------------------------------

// Opens a file and checks it. A file of up to 1 MiB is read into memory. A larger one stays open
// and mapped: if it is overwritten, then planning and invoking fail with MIDGE_ERROR_SYSTEM, and
// the data of its constants must not be read. Renaming or deleting it does no harm. On Windows,
// `path` is UTF-8.
MIDGE_API midge_status midge_model_open(const char *path, midge_model **model, midge_error *error);

// Like midge_model_open, for a model that is `size` bytes from `offset` in a larger file, such as
// an archive without compression.
MIDGE_API midge_status midge_model_open_part(const char *path, uint64_t offset, uint64_t size,
                                             midge_model **model, midge_error *error);

// Copies bytes of any file, so that a caller can find the part to open. It fails if the file is too
// short. `file_size` may be NULL, and so may `bytes` if `size` is 0.
MIDGE_API midge_status midge_read_part(const char *path, uint64_t offset, size_t size, void *bytes,
                                       uint64_t *file_size, midge_error *error);

// Checks a file that is in memory, at any address. The bytes are not copied: they must outlive
// the model and its interpreters.
MIDGE_API midge_status midge_model_from_bytes(const void *bytes, size_t size, midge_model **model,
                                              midge_error *error);

// A model may keep its weights in other files, which it names. midge_model_open looks for them in
// the model's own folder. It refuses a name that is absolute, has "..", or leaves the folder
// through a link. If the files are not found, making an interpreter fails.
//
// This function looks again, in `folder` unless that is NULL. With `allow_outside` it follows the
// names wherever they lead, which is safe only for a model that you trust. Call it before making
// the model's first interpreter, and before threads share the model.
MIDGE_API midge_status midge_model_find_weights(midge_model *model, const char *folder,
                                                bool allow_outside, midge_error *error);

// Releases the caller's reference to a model. The model's interpreters keep working. Accepts NULL.
MIDGE_API void midge_model_free(midge_model *model);

// The key of a signature by position, or NULL past the last.
MIDGE_API const char *midge_model_signature(const midge_model *model, size_t position);

// Makes an interpreter that is ready to invoke. `options` may be NULL.
MIDGE_API midge_status midge_interpreter_create(midge_model *model, const midge_options *options,
                                                midge_interpreter **interpreter,
                                                midge_error *error);

// Plans again for new shapes, one for each input. On success all tensors move and the inputs are
// zero. State is kept, except where a node's own state changes size. On failure nothing changes.
MIDGE_API midge_status midge_interpreter_resize(midge_interpreter *interpreter,
                                                const midge_shape *input_shapes,
                                                midge_error *error);

// Copies strings into a MIDGE_STRING input, one for each element of its shape.
MIDGE_API midge_status midge_set_strings(midge_interpreter *interpreter, size_t position,
                                         const midge_string *strings, size_t count,
                                         midge_error *error);

// The name of the last rewrite pass that changed or removed a node of the file, such as
// "attention", or NULL if none did. A profile gives all the time of a fused operator to one of the
// nodes that it replaces.
MIDGE_API const char *midge_rewritten_by(const midge_interpreter *interpreter, int32_t node);

// Accepts NULL. An interpreter in a buffer needs this only for custom operators and plug-ins.
MIDGE_API void midge_interpreter_free(midge_interpreter *interpreter);

// In a caller's buffer ----------------------------------------------------------------------------

// Checks a model and makes an interpreter for it inside `buffer`, using no other memory but the
// stack. The model is read in place, and must outlive the interpreter. Such an interpreter has one
// thread and cannot be resized, and the shapes in its model cannot depend on data. Even on success,
// error->bytes_needed is set to the smallest buffer size that would have worked.
MIDGE_API midge_status midge_interpreter_create_in(void *buffer, size_t buffer_size,
                                                   const void *model_bytes, size_t model_size,
                                                   const midge_options *options,
                                                   midge_interpreter **interpreter,
                                                   midge_error *error);

// The smallest buffer in which midge_interpreter_create_in succeeds, when the buffer and the model
// each start at a multiple of 8. Without the "cpu" back end it is the same on every machine.
// This function itself uses the heap: up to twice that size, within max_memory.
MIDGE_API midge_status midge_model_buffer_size(const midge_model *model,
                                               const midge_options *options, size_t *size,
                                               midge_error *error);

// Running -----------------------------------------------------------------------------------------

MIDGE_API size_t midge_input_count(const midge_interpreter *interpreter);
MIDGE_API size_t midge_output_count(const midge_interpreter *interpreter);

// An input or output by position. Its data stays at the same address until this interpreter is
// resized, or one that shares its state is made or resized. There are two exceptions. Strings move
// when they are set. An output computed after a data-dependent shape has NULL data until the first
// invoke, and then data that is valid until the next invoke.
//
// The data of a bound tensor is the caller's buffer, or NULL until midge_bind supplies one.
MIDGE_API midge_tensor midge_input(const midge_interpreter *interpreter, size_t position);
MIDGE_API midge_tensor midge_output(const midge_interpreter *interpreter, size_t position);

// Any tensor by its number in the file. Only inputs, outputs and constants have data, unless the
// interpreter is on the heap and keeps others: see keep_all_tensors and midge_keep_tensors.
MIDGE_API midge_tensor midge_tensor_at(const midge_interpreter *interpreter, int32_t index);

// Makes later invokes keep these tensors for midge_tensor_at, in place of those of any earlier
// call. It needs an interpreter on the heap. Tensors move as in a resize, but inputs keep their
// values.
MIDGE_API midge_status midge_keep_tensors(midge_interpreter *interpreter, const int32_t *indices,
                                          size_t count, midge_error *error);

// Computes the outputs from the inputs.
MIDGE_API midge_status midge_invoke(midge_interpreter *interpreter, midge_error *error);

typedef struct midge_profiler {
    uint64_t (*clock)(void *user); // In any unit. If it wraps at 32 bits, so do the ticks.
    // Called after each step of the plan, of which a node may have several or none.
    void (*report)(void *user, int32_t node, const char *kernel, uint64_t ticks);
    void *user;
} midge_profiler;

// Like midge_invoke, but times each step. The time spent in `report` is not counted.
MIDGE_API midge_status midge_invoke_profiled(midge_interpreter *interpreter,
                                             const midge_profiler *profiler, midge_error *error);

// Makes the invoke in progress, if there is one, fail soon, even within a long step. Any thread or
// signal handler may call this.
MIDGE_API void midge_cancel(midge_interpreter *interpreter);

// Clears the state that earlier invokes have left: variables, hash tables, the state of recurrent
// and streaming operators, and the position in random sequences.
MIDGE_API void midge_reset(midge_interpreter *interpreter);

#ifdef __cplusplus
}
#endif

#endif
