"""Functions that take one number at a time, from a header's draft to a verdict."""

import subprocess

import pytest

HEADER = """
typedef struct { double value; double error; } Estimate;
double smooth(double x);
double rough(double x);
void parts(float x, float* whole, float* fraction);
int estimate(double x, Estimate* result);
"""
SOURCE = """
#include <math.h>
#include "own.h"
double smooth(double x) { return erf(x); }
double rough(double x) { return x > 1.25 && x < 1.3 ? 1 : erf(x); }
void parts(float x, float* whole, float* fraction) { *fraction = modff(x, whole); }
int estimate(double x, Estimate* result) {
  *result = (Estimate){sqrt(x), 2 * x};
  return x < 0;
}
"""
REFERENCES = ["math.erf(x)", "math.erf(x)", "np.modf(x)[::-1]", "np.stack([np.sqrt(x), 2 * x], 1)"]


@pytest.fixture(scope="module")
def description(module_opvet):
    header, source = module_opvet.write("own.h", HEADER), module_opvet.write("own.c", SOURCE)
    subprocess.run(["cc", "-shared", "-fPIC", source, "-lm", "-o", source.with_name("libown.so")], check=True)
    lines = module_opvet("describe", header).text.splitlines()
    text = "\n".join(["status: int", *(line for line in lines if "If it is a status" not in line)])
    for reference in REFERENCES:
        text = text.replace("reference: TODO", f"reference: {reference}", 1)
    return text.replace("libown.so", str(source.with_name("libown.so")))


def run_rows(opvet, description, rows, *flags):
    return opvet("run", opvet.table("cases.csv", rows), "--api", opvet.write("own.yaml", description), *flags)


def test_each_element_gets_a_call(opvet, description):
    rows = [{"name": name, "function": name} for name in ("smooth", "rough", "parts")]
    rows += [
        {"name": "roots", "function": "estimate", "x": "INDEX"},
        {"name": "one_refused", "function": "estimate", "calls": 3, "x": "(1, -1, 1)"},
        {"name": "none", "function": "smooth", "calls": 0},
    ]
    run = run_rows(opvet, description, rows, "--probe", "layout")
    assert set(run.not_passed()) == {"rough", "one_refused"}, run.text
    assert (run.kinds("rough"), run.kinds("one_refused")) == ({"value"}, {"status"})


@pytest.mark.parametrize(
    ("written", "mistake", "words"),
    [
        ("result: out vector(calls)", "result: out number()", "the first size of result must be 1000"),
        ("x: vector(calls)", "x: vector(calls, dtype='float32')", "of the parameter's own type"),
    ],
)
def test_operands_that_do_not_fit_the_calls_are_an_error(opvet, description, written, mistake, words):
    run = opvet(
        "check",
        opvet.write("cases.csv", "name,function\nbad,smooth"),
        "--api",
        opvet.write("own.yaml", description.replace(written, mistake)),
    )
    assert (run.status("bad"), words in run.said("bad")) == ("error", True), run.text


def test_explore_says_when_a_function_gets_only_a_few_numbers(opvet):
    head = "format: 1\nlibrary: libm.so.6\nfunctions:\n  cbrt:\n    signature: double (double x)\n"
    for operands, is_told in [("", True), ("x: number(), ", False)]:
        text = f"{head}    operands: {{{operands}result: out number()}}\n    reference: np.cbrt(x)\n"
        run = opvet("explore", "--api", opvet.write("m.yaml", text), "--cases", 2)
        assert (run.code, "only a few numbers" in run.text) == (0, is_told), run.text
