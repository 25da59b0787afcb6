// TFLite Micro's older test macros. The tests are blocks of `main`, between
// TF_LITE_MICRO_TESTS_BEGIN and TF_LITE_MICRO_TESTS_END. A failed ASSERT ends its test.

#ifndef TENSORFLOW_LITE_MICRO_TESTING_MICRO_TEST_H_
#define TENSORFLOW_LITE_MICRO_TESTING_MICRO_TEST_H_

#include "tensorflow/lite/micro/micro_error_reporter.h"
#include "tensorflow/lite/micro/testing/checks.h"

namespace micro_test {

extern int tests_passed;
extern int tests_failed;
extern bool is_test_complete;
extern bool did_test_fail;
extern tflite::ErrorReporter *reporter;

namespace internal {

inline bool Note(bool holds) {
    did_test_fail |= !holds;
    return holds;
}

inline void BeginTest(const char *name) {
    Print("Testing %s\n", name);
    is_test_complete = did_test_fail = false;
}

inline void EndTest() {
    is_test_complete = true;
    ++(did_test_fail ? tests_failed : tests_passed);
}

} // namespace internal
} // namespace micro_test

#define TF_LITE_MICRO_TESTS_BEGIN                                                                  \
    int micro_test::tests_passed, micro_test::tests_failed;                                        \
    bool micro_test::is_test_complete, micro_test::did_test_fail;                                  \
    tflite::ErrorReporter *micro_test::reporter;                                                   \
    int main(int, char **) {                                                                       \
        tflite::MicroErrorReporter micro_test_reporter;                                            \
        micro_test::reporter = &micro_test_reporter;                                               \
        tflite::InitializeTest();

#define TF_LITE_MICRO_TESTS_END                                                                    \
    micro_test::reporter = nullptr;                                                                \
    return micro_test::internal::Summarise(micro_test::tests_passed, micro_test::tests_failed);    \
    }

#define TF_LITE_MICRO_TEST(name)                                                                   \
    for (micro_test::internal::BeginTest(#name); !micro_test::is_test_complete;                    \
         micro_test::internal::EndTest())

#define MIDGE_MICRO_EXPECT(check) static_cast<void>(::micro_test::internal::Note(check))
#define MIDGE_MICRO_ASSERT(check)                                                                  \
    if (::micro_test::internal::Note(check)) {                                                     \
    } else                                                                                         \
        continue

// clang-format off
#define TF_LITE_MICRO_EXPECT(a) MIDGE_MICRO_EXPECT(MIDGE_TEST_HOLDS(a, #a))
#define TF_LITE_MICRO_EXPECT_TRUE(a) MIDGE_MICRO_EXPECT(MIDGE_TEST_HOLDS(a, #a))
#define TF_LITE_MICRO_EXPECT_FALSE(a) MIDGE_MICRO_EXPECT(MIDGE_TEST_HOLDS(!(a), "not " #a))
#define TF_LITE_MICRO_EXPECT_EQ(a, b) MIDGE_MICRO_EXPECT(MIDGE_TEST_CHECK(AboutEqual, #a " == " #b, a, b, true))
#define TF_LITE_MICRO_EXPECT_NE(a, b) MIDGE_MICRO_EXPECT(MIDGE_TEST_CHECK(AboutEqual, #a " != " #b, a, b, false))
#define TF_LITE_MICRO_EXPECT_LT(a, b) MIDGE_MICRO_EXPECT(MIDGE_TEST_CHECK(Less, #a " < " #b, a, b))
#define TF_LITE_MICRO_EXPECT_LE(a, b) MIDGE_MICRO_EXPECT(MIDGE_TEST_CHECK(LessOrEqual, #a " <= " #b, a, b))
#define TF_LITE_MICRO_EXPECT_GT(a, b) MIDGE_MICRO_EXPECT(MIDGE_TEST_CHECK(Greater, #a " > " #b, a, b))
#define TF_LITE_MICRO_EXPECT_GE(a, b) MIDGE_MICRO_EXPECT(MIDGE_TEST_CHECK(GreaterOrEqual, #a " >= " #b, a, b))
#define TF_LITE_MICRO_EXPECT_NEAR(a, b, margin) MIDGE_MICRO_EXPECT(MIDGE_TEST_CHECK(Near, #a " near " #b, a, b, margin))
#define TF_LITE_MICRO_EXPECT_STRING_EQ(a, b) MIDGE_MICRO_EXPECT(MIDGE_TEST_CHECK(SameText, #a " == " #b, a, b, true))
#define TF_LITE_MICRO_ARRAY_ELEMENT_EXPECT_NEAR(a, i, b, j, margin) TF_LITE_MICRO_EXPECT_NEAR((a)[i], (b)[j], margin)
#define TF_LITE_MICRO_FAIL(message) MIDGE_MICRO_EXPECT(MIDGE_TEST_CHECK(Fail, "", message))

#define TF_LITE_MICRO_ASSERT(a) MIDGE_MICRO_ASSERT(MIDGE_TEST_HOLDS(a, #a))
#define TF_LITE_MICRO_ASSERT_TRUE(a) MIDGE_MICRO_ASSERT(MIDGE_TEST_HOLDS(a, #a))
#define TF_LITE_MICRO_ASSERT_FALSE(a) MIDGE_MICRO_ASSERT(MIDGE_TEST_HOLDS(!(a), "not " #a))
#define TF_LITE_MICRO_ASSERT_EQ(a, b) MIDGE_MICRO_ASSERT(MIDGE_TEST_CHECK(AboutEqual, #a " == " #b, a, b, true))
#define TF_LITE_MICRO_ASSERT_NE(a, b) MIDGE_MICRO_ASSERT(MIDGE_TEST_CHECK(AboutEqual, #a " != " #b, a, b, false))
#define TF_LITE_MICRO_ASSERT_LT(a, b) MIDGE_MICRO_ASSERT(MIDGE_TEST_CHECK(Less, #a " < " #b, a, b))
#define TF_LITE_MICRO_ASSERT_LE(a, b) MIDGE_MICRO_ASSERT(MIDGE_TEST_CHECK(LessOrEqual, #a " <= " #b, a, b))
#define TF_LITE_MICRO_ASSERT_GT(a, b) MIDGE_MICRO_ASSERT(MIDGE_TEST_CHECK(Greater, #a " > " #b, a, b))
#define TF_LITE_MICRO_ASSERT_GE(a, b) MIDGE_MICRO_ASSERT(MIDGE_TEST_CHECK(GreaterOrEqual, #a " >= " #b, a, b))
// clang-format on

// Returns an error from the calling function if the test has failed.
#define TF_LITE_MICRO_CHECK_FAIL()                                                                 \
    TF_LITE_ENSURE_STATUS(micro_test::did_test_fail ? kTfLiteError : kTfLiteOk)

#endif
