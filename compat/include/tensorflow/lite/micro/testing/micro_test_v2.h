// TFLite Micro's newer test macros, which have GoogleTest's names. A test registers itself in a
// static constructor, and TF_LITE_MICRO_TESTS_MAIN runs them in the order of the file. A failed
// ASSERT returns from its function.

#ifndef TENSORFLOW_LITE_MICRO_TESTING_MICRO_TEST_V2_H_
#define TENSORFLOW_LITE_MICRO_TESTING_MICRO_TEST_V2_H_

#include "tensorflow/lite/micro/testing/checks.h"

namespace micro_test {
namespace internal {

class Case;

struct Run {
    Case *first;
    Case *last;
    bool has_fatal_failure; // These two are for the test that is running.
    bool has_nonfatal_failure;
};

inline Run &TheRun() {
    static Run run;
    return run;
}

class Case {
  public:
    Case(const char *name, void (*body)()) noexcept : name_(name), body_(body) {
        Run &run = TheRun();
        (run.last ? run.last->next_ : run.first) = this;
        run.last = this;
    }

    const Case *next() const {
        return next_;
    }

    bool Passes() const {
        Run &run = TheRun();
        run.has_fatal_failure = run.has_nonfatal_failure = false;
        Print("[ RUN      ] %s\n", name_);
        body_();
        const bool has_failed = run.has_fatal_failure || run.has_nonfatal_failure;
        Print("[ %s ] %s\n", has_failed ? " FAILED " : "      OK", name_);
        return !has_failed;
    }

  private:
    const char *name_;
    void (*body_)();
    Case *next_ = nullptr;
};

inline void Expect(bool holds) {
    TheRun().has_nonfatal_failure |= !holds;
}

inline bool Assert(bool holds) {
    TheRun().has_fatal_failure |= !holds;
    return holds;
}

// Runs a function, and says whether it got through without a new fatal failure.
template <typename Function> bool Survives(const Place &place, Function function) {
    const bool had_failed = TheRun().has_fatal_failure;
    function();
    return Holds(had_failed || !TheRun().has_fatal_failure, place);
}

} // namespace internal

inline bool HasFatalFailure() {
    return internal::TheRun().has_fatal_failure;
}

inline bool HasNonfatalFailure() {
    return internal::TheRun().has_nonfatal_failure;
}

inline bool HasFailure() {
    return HasFatalFailure() || HasNonfatalFailure();
}

// A run without tests fails, since the likely cause is start-up code that calls no constructors.
inline TfLiteStatus RunAllTests() {
    int passed = 0, failed = 0;
    for (const internal::Case *test = internal::TheRun().first; test; test = test->next())
        ++(test->Passes() ? passed : failed);
    if (passed + failed)
        return internal::Summarise(passed, failed);
    internal::Print("no test is registered: have the static constructors run?\n");
    return kTfLiteError;
}

} // namespace micro_test

// NOLINTBEGIN(misc-unused-using-decls): tests call these without their namespace.
using micro_test::HasFailure;
using micro_test::HasFatalFailure;
using micro_test::HasNonfatalFailure;
// NOLINTEND(misc-unused-using-decls)

namespace testing {

// The base of a fixture for TEST_F.
class Test {
  public:
    virtual ~Test() = default;

    virtual void SetUp() {
    }

    virtual void TearDown() {
    }

    // clang-format off
    static bool HasFailure() { return micro_test::HasFailure(); }
    static bool HasFatalFailure() { return micro_test::HasFatalFailure(); }
    static bool HasNonfatalFailure() { return micro_test::HasNonfatalFailure(); }
    // clang-format on
};

} // namespace testing

#define TEST(suite, name)                                                                          \
    static void suite##_##name##_Test();                                                           \
    static ::micro_test::internal::Case suite##_##name##_Case(#suite "." #name,                    \
                                                              suite##_##name##_Test);              \
    static void suite##_##name##_Test()

// NOLINTBEGIN(bugprone-macro-parentheses): `fixture` is a base class.
#define TEST_F(fixture, name)                                                                      \
    struct fixture##_##name##_Test : fixture {                                                     \
        void TestBody();                                                                           \
        static void Run() {                                                                        \
            fixture##_##name##_Test test;                                                          \
            test.SetUp();                                                                          \
            if (!::micro_test::HasFatalFailure())                                                  \
                test.TestBody();                                                                   \
            test.TearDown();                                                                       \
        }                                                                                          \
    };                                                                                             \
    static ::micro_test::internal::Case fixture##_##name##_Case(#fixture "." #name,                \
                                                                fixture##_##name##_Test::Run);     \
    void fixture##_##name##_Test::TestBody()
// NOLINTEND(bugprone-macro-parentheses)

#define RUN_ALL_TESTS() ::micro_test::RunAllTests()

#define TF_LITE_MICRO_TESTS_MAIN                                                                   \
    int main(int, char **) {                                                                       \
        tflite::InitializeTest();                                                                  \
        return RUN_ALL_TESTS();                                                                    \
    }

#define MIDGE_TEST_EXPECT(check) ::micro_test::internal::Expect(check)
#define MIDGE_TEST_ASSERT(check)                                                                   \
    do {                                                                                           \
        if (!::micro_test::internal::Assert(check))                                                \
            return;                                                                                \
    } while (false)

// clang-format off
#define EXPECT_TRUE(a) MIDGE_TEST_EXPECT(MIDGE_TEST_HOLDS(a, #a))
#define EXPECT_FALSE(a) MIDGE_TEST_EXPECT(MIDGE_TEST_HOLDS(!(a), "not " #a))
#define EXPECT_EQ(a, b) MIDGE_TEST_EXPECT(MIDGE_TEST_CHECK(Equal, #a " == " #b, a, b))
#define EXPECT_NE(a, b) MIDGE_TEST_EXPECT(MIDGE_TEST_CHECK(NotEqual, #a " != " #b, a, b))
#define EXPECT_LT(a, b) MIDGE_TEST_EXPECT(MIDGE_TEST_CHECK(Less, #a " < " #b, a, b))
#define EXPECT_LE(a, b) MIDGE_TEST_EXPECT(MIDGE_TEST_CHECK(LessOrEqual, #a " <= " #b, a, b))
#define EXPECT_GT(a, b) MIDGE_TEST_EXPECT(MIDGE_TEST_CHECK(Greater, #a " > " #b, a, b))
#define EXPECT_GE(a, b) MIDGE_TEST_EXPECT(MIDGE_TEST_CHECK(GreaterOrEqual, #a " >= " #b, a, b))
#define EXPECT_NEAR(a, b, margin) MIDGE_TEST_EXPECT(MIDGE_TEST_CHECK(Near, #a " near " #b, a, b, margin))
#define EXPECT_FLOAT_EQ(a, b) EXPECT_NEAR(a, b, 4 * FLT_EPSILON)
#define EXPECT_STREQ(a, b) MIDGE_TEST_EXPECT(MIDGE_TEST_CHECK(SameText, #a " == " #b, a, b, true))
#define EXPECT_STRNE(a, b) MIDGE_TEST_EXPECT(MIDGE_TEST_CHECK(SameText, #a " != " #b, a, b, false))
#define EXPECT_NO_FATAL_FAILURE(statement) MIDGE_TEST_EXPECT(MIDGE_TEST_CHECK(Survives, #statement, [&] { statement; }))
#define ADD_FAILURE(message) MIDGE_TEST_EXPECT(MIDGE_TEST_CHECK(Fail, "", message))

#define ASSERT_TRUE(a) MIDGE_TEST_ASSERT(MIDGE_TEST_HOLDS(a, #a))
#define ASSERT_FALSE(a) MIDGE_TEST_ASSERT(MIDGE_TEST_HOLDS(!(a), "not " #a))
#define ASSERT_EQ(a, b) MIDGE_TEST_ASSERT(MIDGE_TEST_CHECK(Equal, #a " == " #b, a, b))
#define ASSERT_NE(a, b) MIDGE_TEST_ASSERT(MIDGE_TEST_CHECK(NotEqual, #a " != " #b, a, b))
#define ASSERT_LT(a, b) MIDGE_TEST_ASSERT(MIDGE_TEST_CHECK(Less, #a " < " #b, a, b))
#define ASSERT_LE(a, b) MIDGE_TEST_ASSERT(MIDGE_TEST_CHECK(LessOrEqual, #a " <= " #b, a, b))
#define ASSERT_GT(a, b) MIDGE_TEST_ASSERT(MIDGE_TEST_CHECK(Greater, #a " > " #b, a, b))
#define ASSERT_GE(a, b) MIDGE_TEST_ASSERT(MIDGE_TEST_CHECK(GreaterOrEqual, #a " >= " #b, a, b))
#define ASSERT_NEAR(a, b, margin) MIDGE_TEST_ASSERT(MIDGE_TEST_CHECK(Near, #a " near " #b, a, b, margin))
#define ASSERT_FLOAT_EQ(a, b) ASSERT_NEAR(a, b, 4 * FLT_EPSILON)
#define ASSERT_STREQ(a, b) MIDGE_TEST_ASSERT(MIDGE_TEST_CHECK(SameText, #a " == " #b, a, b, true))
#define ASSERT_STRNE(a, b) MIDGE_TEST_ASSERT(MIDGE_TEST_CHECK(SameText, #a " != " #b, a, b, false))
#define ASSERT_NO_FATAL_FAILURE(statement) MIDGE_TEST_ASSERT(MIDGE_TEST_CHECK(Survives, #statement, [&] { statement; }))
#define FAIL(message) MIDGE_TEST_ASSERT(MIDGE_TEST_CHECK(Fail, "", message))
// clang-format on

#endif
