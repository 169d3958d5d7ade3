#include "targets/ascendc/compile/source_rewrite.h"

#include <gtest/gtest.h>

namespace opvet::ascendc {
namespace {

TEST(SourceRewrite, PutsArraysInUb) {
  EXPECT_EQ(rewritten_for_simulator("void f() const {\n  __ubuf__ ns::T a[N << 1][2], b[3];  // two\n}"),
            "void f() const {\n  auto& a = ::opvet::sim::array_in<ns::T[N << 1][2], "
            "::opvet::sim::Space::ub>(\"a\", [] {});"
            "auto& b = ::opvet::sim::array_in<ns::T[3], ::opvet::sim::Space::ub>(\"b\", [] {});  // two\n}");
  EXPECT_EQ(
      rewritten_for_simulator("void f() { if (x) {} else { extern __ubuf__ Pair<A, B> rest[]; } }"),
      "void f() { if (x) {} else { auto* const rest = ::opvet::sim::dynamic_ub_array<Pair<A, B>>(); } }");
}

TEST(SourceRewrite, KeepsLineNumbers) {
  EXPECT_EQ(
      rewritten_for_simulator("void f() { __ubuf__ int  // why\r\n a[2]; }"),
      "void f() { auto& a = ::opvet::sim::array_in<int[2], ::opvet::sim::Space::ub>(\"a\", [] {});\n }");
  EXPECT_EQ(
      rewritten_for_simulator("#define F() { __ubuf__ int \\\n a[2]; }"),
      "#define F() { auto& a = ::opvet::sim::array_in<int[2], ::opvet::sim::Space::ub>(\"a\", [] {});\\\n }");
}

TEST(SourceRewrite, ChecksALaunchBoundInTheBody) {
  EXPECT_EQ(rewritten_for_simulator("__simt_vf__ LAUNCH_BOUND(kN<T> / 2) void f(int a = {})\n{ g(); }"),
            "__simt_vf__ LAUNCH_BOUND(kN<T> / 2) void f(int a = {})\n"
            "{ ::opvet::sim::require_launch_bound(kN<T> / 2); g(); }");
}

TEST(SourceRewrite, LeavesTheRestAlone) {
  for (const char* source : {
           "void f(__ubuf__ int a[2]) { __ubuf__ int* p[2]; __ubuf__ T* q = r[1]; g((__ubuf__ T*)s[0]); }",
           "void f() { auto p = reinterpret_cast<__ubuf__ T*>(a[0]); __ubuf__ T& r = b[0]; }",
           "struct S { __ubuf__ int a[2]; }; void f() { struct T { __ubuf__ int b[2]; }; }",
           "void f() { /* __ubuf__ int a[2]; */ puts(\"__ubuf__ int a[2];\"); }",
           "static LAUNCH_BOUND(64) void f(); void g() {}",
           "#define BOUNDED LAUNCH_BOUND(64)\nnamespace n {}",
           "#define LAUNCH_BOUND(n)\nvoid f() {}",
           "void f() { __ubuf__ int a[",
           "x LAUNCH_BOUND(",
       }) {
    EXPECT_EQ(rewritten_for_simulator(source), std::nullopt) << source;
  }
}

}  // namespace
}  // namespace opvet::ascendc
