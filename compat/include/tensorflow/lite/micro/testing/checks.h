// The comparisons behind the macros of micro_test.h and micro_test_v2.h. Each returns whether it
// holds, and otherwise logs the place, the expression and the values.

#ifndef TENSORFLOW_LITE_MICRO_TESTING_CHECKS_H_
#define TENSORFLOW_LITE_MICRO_TESTING_CHECKS_H_

#include <float.h>

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/standard_headers.h"
#include "tensorflow/lite/micro/system_setup.h"

namespace tflite {

inline void InitializeTest() {
    InitializeTarget();
}

} // namespace tflite

namespace micro_test {
namespace internal {

using midge_micro::Print;

struct Place {
    const char *file;
    int line;
    const char *expression;
};

#define MIDGE_TEST_PLACE(expression) (::micro_test::internal::Place{__FILE__, __LINE__, expression})

// Small C libraries cannot print a long long, so only a value that needs one is printed as one.
template <typename T> auto Show(T value, int) -> decltype(static_cast<long long>(value), void()) {
    const auto wide =
        static_cast<long long>(value); // NOLINT(bugprone-signed-char-misuse,cert-str34-c)
    if (wide == static_cast<long>(wide))
        Print("%ld", static_cast<long>(wide));
    else
        Print("%lld", wide);
}

inline void Show(double value, int) {
    Print("%.9g", value);
}

inline void Show(float value, int) {
    Show(static_cast<double>(value), 0);
}

inline void Show(const char *text, int) {
    Print("%s", text ? text : "(null)");
}

template <typename T> void Show(T *pointer, long) {
    Print("%s", pointer ? "a pointer" : "null");
}

template <typename T> void Show(const T &, ...) { // NOLINT(cert-dcl50-cpp): it is tried last.
    Print("?");
}

inline bool Holds(bool holds, const Place &place) {
    if (!holds)
        Print("%s:%d: failed: %s\n", place.file, place.line, place.expression);
    return holds;
}

template <typename A, typename B> bool Holds(bool holds, const Place &place, A a, B b) {
    if (Holds(holds, place))
        return true;
    Print("  with the values ");
    Show(a, 0);
    Print(" and ");
    Show(b, 0);
    Print("\n");
    return false;
}

// Tests compare numbers of any two types, as the language converts them.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wdouble-promotion"

#define MIDGE_TEST_RELATION(name, relation)                                                        \
    template <typename A, typename B> bool name(const Place &place, A a, B b) {                    \
        return Holds(a relation b, place, a, b);                                                   \
    }
MIDGE_TEST_RELATION(Equal, ==)
MIDGE_TEST_RELATION(NotEqual, !=)
MIDGE_TEST_RELATION(Less, <)
MIDGE_TEST_RELATION(LessOrEqual, <=)
MIDGE_TEST_RELATION(Greater, >)
MIDGE_TEST_RELATION(GreaterOrEqual, >=)
#undef MIDGE_TEST_RELATION

// NaN is near NaN, and nothing else.
template <typename A, typename B, typename M> bool IsNear(A a, B b, M margin) {
    const bool both_nan = a != a && b != b; // NOLINT(misc-redundant-expression)
    return a == b || both_nan || (a > b ? a - b : b - a) <= margin;
}

// The older macros let two floating-point numbers differ by their type's epsilon.
template <typename A, typename B> bool IsAboutEqual(A a, B b) {
    return a == b;
}

#pragma GCC diagnostic pop

inline bool IsAboutEqual(float a, float b) {
    return IsNear(a, b, FLT_EPSILON);
}

inline bool IsAboutEqual(double a, double b) {
    return IsNear(a, b, DBL_EPSILON);
}

template <typename A, typename B> bool AboutEqual(const Place &place, A a, B b, bool expected) {
    return Holds(IsAboutEqual(a, b) == expected, place, a, b);
}

template <typename A, typename B, typename M> bool Near(const Place &place, A a, B b, M margin) {
    return Holds(IsNear(a, b, margin), place, a, b);
}

inline bool SameText(const Place &place, const char *a, const char *b, bool expected) {
    return Holds((a && b ? strcmp(a, b) == 0 : a == b) == expected, place, a, b);
}

inline bool Fail(const Place &place, const char *message) {
    Print("%s:%d: failed: %s\n", place.file, place.line, message);
    return false;
}

// Scripts look for the last line, so it is TFLite Micro's.
inline TfLiteStatus Summarise(int passed, int failed) {
    Print("%d/%d tests passed\n", passed, passed + failed);
    Print("~~~%s~~~\n", failed ? "SOME TESTS FAILED" : "ALL TESTS PASSED");
    return failed ? kTfLiteError : kTfLiteOk;
}

} // namespace internal
} // namespace micro_test

// Calls one of the functions above, with the text of what it checks.
#define MIDGE_TEST_CHECK(function, text, ...)                                                      \
    ::micro_test::internal::function(MIDGE_TEST_PLACE(text), __VA_ARGS__)
#define MIDGE_TEST_HOLDS(condition, text)                                                          \
    ::micro_test::internal::Holds(static_cast<bool>(condition), MIDGE_TEST_PLACE(text))

#endif
