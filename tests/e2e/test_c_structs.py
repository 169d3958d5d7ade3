"""Libraries with structs, plans, destroyed inputs and several results: real ones, and planted faults."""

import subprocess

import pytest

SOURCE = """
#include <math.h>
typedef struct { char tag; double factor; int length; } Scale;
typedef struct { long shape[4]; float* data; } View;
typedef struct { long words[40]; } State;

void by_value(Scale scale, float* x) {
  for (int i = 0; i < scale.length; ++i) x[i] *= scale.factor + scale.tag;
}
void views(int count, const View* all) {
  for (long i = 0; i < all[0].shape[0] * all[0].shape[1] * all[0].shape[2] + all[0].shape[3]; ++i)
    all[1].data[i] = count * all[0].data[i];
}
void handles(int n, float** arrays) { for (int i = 0; i < n; ++i) arrays[1][i] = -arrays[0][i]; }
void prepare(State* state, int last) { state->words[last] = 3; }
void with_state(const State* state, int n, float* x) { for (int i = 0; i < n; ++i) x[i] *= state->words[39]; }

void plan(int n, float* x, float* y) { for (int i = 0; i < n; ++i) { y[i] = 2 * x[i]; x[i] = 0; } }
void twice(int n, int skipped, float* x, float* y) { for (int i = skipped; i < n; ++i) y[i] = 2 * x[i]; }
void spoils(int n, int past, float* x, float* y, float* work) {
  for (int i = 0; i < n; ++i) { y[i] = 2 * x[i]; x[i] = 0; }
  work[n - 1 + past] = 1;
}
void copies(int m, int n, int step, int honoured, const float* x, float* y) {
  for (int i = 0; i < m * n; ++i) y[i] = x[i / n * (honoured ? step : n) + i % n];
}
void split(int n, int slip, int* exponents, const float* x, float* fractions) {
  for (int i = 0; i < n; ++i) {
    fractions[i] = ldexpf(frexpf(x[i], &exponents[i]), slip);
    exponents[i] -= slip;
  }
}
"""
DESCRIPTION = """
format: 1
library: ./libown.so
structs:
  Scale: char tag; double factor; int length
  View: long shape[4]; float* data
  State: long words[40]
prototypes: ["void prepare(State* state, int last)", "void plan(int n, float* x, float* y)"]
fragments:
  doubles:
    operands: {x: vector(n), y: out vector(n)}
    reference: 2 * x
functions:
  by_value:
    signature: void (Scale scale, float* x)
    parameters: {n: size}
    operands: {x: inout vector(n)}
    steps: ["call(scale=(1, 2.5, n))"]
    reference: 3.5 * x
  views:
    signature: void (int count, const View* all)
    let: {dtype: "'float32'"}
    operands: {x: "tensor(2, (3, 5))", y: out tensor(x.shape)}
    steps: ["call(2, (((2, 3, 5), x), (y.shape, y)))"]
    reference: 2 * x
  handles:
    signature: void (int n, float** arrays)
    let: {dtype: "'float32'"}
    operands: {x: vector(n), y: out vector(n)}
    steps: ["call(arrays=(x, y))"]
    reference: -x
  with_state:
    signature: void (const State* state, int n, float* x)
    parameters: {last: size(39)}
    operands: {x: inout vector(n)}
    steps: ["prepare(&state, 39)", "prepare(&state)", call(&state)]
    reference: 3 * x
  twice:
    like: doubles
    signature: void (int n, int skipped, float* x, float* y)
    parameters: {refills: "choice(True, False)", skipped: size(0)}
    steps: [plan(), refill() if refills, call()]
  spoils:
    like: doubles
    signature: void (int n, int past, float* x, float* y, float* work)
    parameters: {past: size(0)}
    operands: {x: destroyed vector(n), work: ignored vector(n)}
  undeclared:
    like: doubles
    signature: void spoils(int n, int past, float* x, float* y, float* work)
    parameters: {past: size(0)}
    operands: {work: ignored vector(n)}
  copies:
    signature: void (int m, int n, int step, int honoured, const float* x, float* y)
    operands: {x: "tensor(m, n)", y: "out tensor(m, n)"}
    steps: [call(step=x.stride0)]
    reference: x
  split:
    signature: void (int n, int slip, int* exponents, const float* x, float* fractions)
    operands: {exponents: out vector(n), x: vector(n), fractions: out vector(n)}
    residual:
      - solution.fractions * 2.0 ** solution.exponents == x
      - np.floor(np.log2(np.abs(solution.fractions))) == -1
"""
# The function, its cells, and the findings.
CASES = [
    ("by_value", {}, set()),
    ("views", {}, set()),
    ("handles", {}, set()),
    ("with_state", {}, set()),
    ("with_state", {"last": 40}, {"out_of_bounds"}),
    ("twice", {}, set()),
    ("twice", {"refills": False}, {"input_changed", "value"}),
    ("twice", {"skipped": 1}, {"unwritten"}),
    ("spoils", {}, set()),
    ("spoils", {"past": 1}, {"out_of_bounds"}),
    ("undeclared", {}, {"input_changed"}),
    ("copies", {"honoured": 1, "probe": "layout:padded"}, set()),
    ("copies", {"honoured": 0, "probe": "layout:padded"}, {"nonfinite", "out_of_bounds"}),
    ("split", {"slip": 0}, set()),
    ("split", {"slip": 1}, {"value"}),
]


def compiled(opvet, source):
    command = ["cc", "-shared", "-fPIC", opvet.write("own.c", source), "-lm", "-o", "libown.so"]
    subprocess.run(command, cwd=opvet.folder, check=True)


@pytest.fixture(scope="module")
def own(module_opvet):
    compiled(module_opvet, SOURCE)
    rows = [{"name": f"c{number}", "function": c[0], **c[1]} for number, c in enumerate(CASES)]
    description = module_opvet.write("own.yaml", DESCRIPTION)
    return module_opvet("run", module_opvet.table("cases.csv", rows), "--api", description)


@pytest.mark.parametrize("number", range(len(CASES)), ids=lambda number: str(CASES[number][:2]))
def test_a_right_call_passes_and_its_fault_is_found(own, number):
    case, kinds = f"c{number}", CASES[number][2]
    assert (own.status(case), own.kinds(case)) == ("fail" if kinds else "pass", kinds), own.said(case)
    assert kinds or own.records[case]["values"] == "checked"


@pytest.mark.parametrize(
    ("written", "mistake", "words"),
    [
        ("(1, 2.5, n)", "(1, 2.5)", "a Scale has 3 fields"),
        ("scale=(1, 2.5, n)", "scale=n", "a Scale is written as a tuple"),
        ("long words[40]", "Scale inner", "list a nested struct's fields"),
    ],
)
def test_a_mistake_in_a_struct_is_an_error_with_its_line(opvet, written, mistake, words):
    description = opvet.write("own.yaml", DESCRIPTION.replace(written, mistake))
    run = opvet("check", opvet.table("cases.csv", [{"function": "by_value"}]), "--api", description)
    assert run.code != 0 and words in run.text and "own.yaml:" in run.text


@pytest.mark.parametrize("api", ["fftw", "lapacke", "dnnl"])
def test_a_shipped_library_passes_when_it_is_explored(opvet, api):
    # LAPACKE's index overflows under `layout:far`.
    probes = "repeat,special,layout:padded,layout:transposed,layout:offset,layout:page_end"
    run = opvet("explore", "--api", api, "--cases", 8, "--probe", probes)
    assert (run.code, run.not_passed()) == (0, {}), run.text
    assert len(run.records) >= 24


def test_a_solver_that_does_not_pivot_fails_on_the_conditioned_fill(opvet):
    compiled(
        opvet,
        """
        int LAPACKE_sgesv(int order, int n, int nrhs, float* a, int lda, int* pivots, float* b, int ldb) {
          for (int k = 0; k < n; ++k) for (int i = 0; i < n; ++i) {
            const float factor = i == k ? 0 : a[i + k * lda] / a[k + k * lda];
            for (int j = k; j < n; ++j) a[i + j * lda] -= factor * a[k + j * lda];
            b[i] -= factor * b[k];
          }
          for (int i = 0; i < n; ++i) b[i] /= a[i + i * lda];
          return 0;
        }""",
    )
    rows = [{"name": f"n{n}", "function": "LAPACKE_sgesv", "n": n, "nrhs": 1} for n in (1, 100)]
    run = opvet("run", opvet.table("cases.csv", rows), "--library", "./libown.so")
    assert (run.status("n1"), run.status("n100")) == ("pass", "fail")
