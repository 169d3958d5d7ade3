"""Writing a description: drafts from headers, references, and sources that opvet compiles."""

import platform
import re
import subprocess

import pytest

SOURCE = """
#include "factor.h"
void scale(int n, ELEMENT* x) { for (int i = 0; i < n; ++i) x[i] *= FACTOR; }
"""
DESCRIPTION = """format: 1
build:
  source: scale.c
  command: ${HERE}/counting-cc -shared -fPIC
  macros: {ELEMENT: element}
functions:
  scale:
    signature: void (int n, void* x)
    parameters:
      dtype: choice('float32', 'float64')
    let:
      element: ('float' if dtype == 'float32' else 'double')
    operands:
      x: inout vector(n)
    reference: 2 * x
"""


@pytest.fixture
def scale(opvet):
    """Runs eight cases in two dtypes; gives the run, and how often the compiler has run so far."""
    opvet.write("counting-cc", '#!/bin/sh\necho >> "$0.log"\nexec cc "$@"\n').chmod(0o755)
    opvet.write("factor.h", "#define FACTOR 2\n")
    opvet.write("scale.c", SOURCE)
    opvet.write("scale.yaml", DESCRIPTION)
    opvet.write("cases.csv", "function,dtype,n\nscale,float32|float64,1..4\n")

    def run():
        done = opvet(
            "run", "cases.csv", "--api", "scale.yaml", env={"OPVET_CACHE": str(opvet.folder / "cache")}
        )
        log = opvet.folder / "counting-cc.log"
        return done, len(log.read_text()) if log.exists() else 0

    return run


def test_each_combination_is_built_once_and_again_when_a_header_changes(opvet, scale):
    for _ in range(2):
        run, compilations = scale()
        assert (run.code, len(run.records), compilations) == (0, 8, 2)
    opvet.write("factor.h", "#define FACTOR 3\n")
    run, compilations = scale()
    assert (len(run.not_passed()), compilations) == (8, 4)


def test_a_compile_error_is_shown_once(opvet, scale):
    opvet.write("factor.h", "#define FACTOR misspelt_factor\n")
    run, compilations = scale()
    assert {run.status(case) for case in run.records} == {"error"}
    assert compilations == 2
    assert run.text.count("undeclared (first use") == 1


@pytest.mark.parametrize(
    ("reference", "words"),
    [("2 * xx", "did you mean 'x'"), ("2 *", "not a Python expression"), ("x[1:]", "shapes")],
)
def test_a_mistake_in_a_reference_is_an_error_with_its_line(opvet, scale, reference, words):
    opvet.write("scale.yaml", DESCRIPTION.replace("2 * x", reference))
    run, _ = scale()
    for case in run.records:
        assert (run.status(case), "scale.yaml:15" in run.said(case), words in run.said(case)) == (
            "error",
            True,
            True,
        )


def test_a_draft_runs_once_it_is_filled_in(opvet):
    draft = opvet("describe", opvet.root / "tests/capi/handles.h")
    assert draft.code == 0
    for words in (
        "demoAxpy_v2(",
        "DEMO_MODE_CONJUGATE: 11",
        "complex64 alpha",
        "- defer demoDestroy(handle)",
    ):
        assert words in draft.text

    draft = opvet("describe", opvet.root / "tests/capi/handles.h", "-k", "demoAxpy").text
    opvet.write("cases.csv", "name,function,incx\naxpy,demoAxpy,-2\n")
    command = (
        "run",
        "cases.csv",
        "--api",
        "demo.yaml",
        "--library",
        opvet.program.with_name("libhandles.so"),
    )
    opvet.write("demo.yaml", draft)
    run = opvet(*command)
    assert (run.status("axpy"), "to fill in" in run.said("axpy")) == ("error", True)
    opvet.write("demo.yaml", draft.replace("vector(TODO", "vector(n").replace(": TODO", ": alpha * x + y"))
    assert opvet(*command).status("axpy") == "pass"
    # The draft guesses the library's name from the header's.
    (opvet.folder / "libhandles.so").symlink_to(command[-1])
    assert opvet(*command[:-2]).status("axpy") == "pass"


def test_a_draft_asks_for_a_matrixs_order_unless_a_parameter_gives_it(opvet):
    for first, asks in [("", True), ("int order, ", False)]:
        header = opvet.write("clear.h", f"void clear({first}int m, int n, float* A, int lda);")
        assert ("order=TODO" in opvet("describe", header).text) == asks


def test_a_header_that_does_not_parse_gets_file_and_line(opvet):
    run = opvet("describe", opvet.write("broken.h", "void fine(float* x);\n#include <nowhere.h>\n"))
    assert run.code == 2
    assert "broken.h:2" in run.text
    assert "--include" in run.text


def test_the_manuals_first_description_runs(opvet):
    manual = (opvet.root / "docs/descriptions.md").read_text()
    opvet.write("gemm.yaml", manual.split("```yaml\n")[1].split("```")[0])
    table = opvet.write("cases.csv", "function,order,transA,beta\nsgemm|dgemm,COL|ROW,N|T,0|2\n")
    run = opvet("run", table, "--api", "gemm.yaml")
    assert (run.code, len(run.records)) == (0, 16)


def test_describe_keeps_a_pointer_to_an_array_one_pointer(opvet):
    header = "typedef double pair[2];\nvoid f(int n, const pair* x, float (*y)[3], double* z[]);\n"
    draft = opvet("describe", opvet.write("lib.h", header)).text
    assert "const complex128* x, float* y, double** z" in draft


def test_describe_keeps_the_macros_that_are_integers(opvet):
    macros = "#define LOW (1U << 3)\n#define BOTH (LOW | 0x1)\n#define HALF 0.5\n#define TWICE(x) 2 * x\n"
    draft = opvet("describe", opvet.write("lib.h", macros + "void f(float* x);\n")).text
    assert "constants:\n  LOW: 8\n  BOTH: 9\n\n" in draft


STRUCTS = """
#include <immintrin.h>
#include <stddef.h>
typedef struct { size_t rows; double* data; void* owner; } Column;
typedef struct { float re, im; } Number;
typedef struct __attribute__((packed)) { char tag; double* data; } Packed;
typedef struct { double* table; } Plan;
Plan* make_plan(void);
void twice(Column* x);
void turn(const Plan* plan, Packed* packed, Number* z, size_t stride);
__m128 four(__m128 x);
"""


def test_describe_drafts_the_structs_that_a_caller_fills_in(opvet):
    header = STRUCTS if platform.machine() == "x86_64" else re.sub(".*(immintrin|__m128).*", "", STRUCTS)
    draft = opvet("describe", opvet.write("lib.h", header)).text
    assert "structs:\n  Column: unsigned long rows; double* data; void* owner\n\n" in draft
    assert "turn(const void* plan, void* packed, complex64* z," in draft
    assert ("z: inout vector(TODO, inc=stride)" in draft, "four:" in draft) == (True, False)

    source = (
        '#include "lib.h"\nvoid twice(Column* x) { for (size_t i = 0; i < x->rows; ++i) x->data[i] *= 2; }'
    )
    subprocess.run(
        ["cc", "-shared", "-fPIC", opvet.write("lib.c", source), "-o", opvet.folder / "liblib.so"], check=True
    )
    filled = draft.replace("tensor(TODO", "tensor(5").replace("TODO_rows", "5")
    opvet.write("lib.yaml", filled.replace("reference: TODO", "reference: 2 * x", 1))
    run = opvet("run", opvet.write("cases.csv", "function\ntwice"), "--api", "lib.yaml")
    assert run.code == 0, run.text


def test_describe_finds_an_installed_header_and_what_it_includes(opvet):
    assert "float sinf(float x)" in opvet("describe", "math.h", "-k", "sinf").text
    assert 'library: "liblapacke.so"' in opvet("describe", "lapacke_utils.h", "-k", "LAPACKE_sge_trans").text
    run = opvet("describe", "nowhere.h")
    assert (run.code, "no such file" in run.text) == (2, True)


def test_a_reference_with_no_value_for_empty_operands_judges_nothing(opvet):
    text = (
        "format: 1\nlibrary: libopenblas.so.0\nfunctions:\n  cblas_dasum:\n"
        "    signature: double (int n, const double* x, int incx)\n"
        "    operands:\n      x: vector(n, inc=incx)\n      result: out number()\n"
        "    reference: n * abs(x).mean()\n"
    )
    table = opvet.write("cases.csv", "name,function,n,x\nempty,cblas_dasum,0,\nnan,cblas_dasum,3,VALUE_NAN")
    run = opvet("run", table, "--api", opvet.write("own.yaml", text))
    assert (run.status("empty"), run.status("nan")) == ("error", "pass"), run.text
    assert "no value for empty operands" in run.said("empty")


@pytest.mark.parametrize(
    ("text", "words"), [("a: 1\nb:\u00a0x\nc: 2\n", "no-break spaces"), ("```yaml\na: 1\n```\n", "backticks")]
)
def test_a_pasted_description_says_what_spoilt_it(opvet, text, words):
    assert words in opvet("explore", "--api", opvet.write("own.yaml", text)).text


SOLVER = """
format: 1
functions:
  solve:
    signature: void (int n, complex128* shift, const double* d, double* b, int* pivots)
    parameters: {shift: scalar(0)}
    operands: {d: "vector(n, range=(1, 2))", b: inout vector(n), pivots: out vector(n)}
    residual: d * solution[0] == b
"""


@pytest.mark.parametrize(("pivots", "kinds"), [("pivots[i] = i", set()), ("", {"unwritten"})])
def test_an_output_that_no_residual_covers_must_still_be_written(opvet, pivots, kinds):
    """It also passes only if a complex default of 0 is 0."""
    source = (
        "void solve(int n, double* shift, const double* d, double* b, int* pivots) {"
        f" for (int i = 0; i < n; ++i) {{ b[i] = b[i] / d[i] + shift[0] + shift[1]; {pivots}; }} }}"
    )
    subprocess.run(
        ["cc", "-shared", "-fPIC", opvet.write("solve.c", source), "-o", "libsolve.so"],
        cwd=opvet.folder,
        check=True,
    )
    table = opvet.table("cases.csv", [{"name": "c", "function": "solve", "n": 9}])
    run = opvet("run", table, "--api", opvet.write("solve.yaml", SOLVER), "--library", "./libsolve.so")
    assert (run.code, run.kinds("c")) == (len(kinds), kinds), run.text
    assert "the residual leaves the values of pivots unchecked" in run.said("c")
