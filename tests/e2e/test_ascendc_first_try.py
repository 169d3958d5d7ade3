"""Stand-alone operators as their authors leave them: for other chips, and with a first golden or none."""

from ascend_operators import PARAMETERS, infer, row, write_operator

SCALED = (
    PARAMETERS + 'Attr("factor").AttrType(OPTIONAL).Float(2.1); Attr("impl_mode").AttrType(OPTIONAL).Int(0);'
)


def test_a_golden_must_take_an_attribute_that_the_row_moves(opvet):
    # The kernel ignores the attribute.
    folder = write_operator(opvet, "scale", parameters=SCALED)
    attributes = {"moved": {"factor": 3.0}, "default": {"factor": 2.1}, "tuning": {"impl_mode": 1}}
    table = opvet.table(
        "cases.csv", [row(name, "scale", (64,), attributes=cell) for name, cell in attributes.items()]
    )

    def run_with(golden):
        opvet.write("scale/tests/assets/golden.py", "__golden__ = {'kernel': {'scale': 'golden'}}\n" + golden)
        return opvet("run", table, "--op", folder, "-j", 1)

    misnamed = run_with("def golden(x, by=2):\n    return x * by\n")
    assert [misnamed.status(name) for name in attributes] == ["error", "pass", "pass"]
    assert "sets the attribute 'factor'" in misnamed.said("moved")
    assert opvet("kernel", "-i", table, "--op-dir", folder, "-o", "result.csv").code == 0
    assert run_with("def golden(x, factor=2):\n    return x * factor\n").status("moved") == "fail"
    assert run_with("def golden(x, **kwargs):\n    return x * 2\n").status("moved") == "pass"
    in_class = "class golden:\n    def __init__(self, %s=2):\n        self.by = %s\n"
    in_class += "    def __call__(self, x):\n        return x * self.by\n"
    assert run_with(in_class % ("by", "by")).status("moved") == "error"
    assert run_with(in_class % ("factor", "factor")).status("moved") == "fail"


def test_soc_stands_in_for_a_chip_that_the_simulator_lacks(opvet):
    folder = write_operator(opvet, "ops/edge", chip="ascend310b")
    table = opvet.table("cases.csv", [row("case", "edge", (64,))])
    unasked = opvet("run", table, "--op", folder)
    assert unasked.status("case") == "skip" and "give --soc Ascend910B" in unasked.said("case")
    asked = opvet("run", table, "--op", "ops", "--soc", "Ascend910B")
    assert asked.status("case") == "pass" and "is for ascend310b, and ran on Ascend910B" in asked.said("case")

    write_operator(opvet, "ops/twice")
    mixed = opvet("run", table, "--op", "ops", "--soc", "Ascend910B")
    assert mixed.status("case") == "skip" and "its own folder" in mixed.said("case")
    assert opvet("run", table, "--op", folder, "--soc", "Ascend910B").status("case") == "pass"
    assert opvet("run", "--op", "ops/twice", "--soc", "Ascend950").status("twice") == "skip"


def test_the_line_that_is_offered_registers_a_golden(opvet):
    folder = write_operator(opvet, "twice", golden=None)
    said = opvet("run", "--op", folder).said("twice")
    line = said[said.index("__golden__") :].splitlines()[0]
    opvet.write("twice/tests/golden.py", f"{line}\ndef golden(x):\n    return x * 2\n")
    run = opvet("run", "--op", folder)
    assert (run.code, run.records["twice"]["values"]) == (0, "checked")


def test_a_copied_shape_is_suspected_when_a_guessed_output_is_not_filled(opvet):
    folder = write_operator(opvet, "first", golden=None, body="out.SetValue(0, in.GetValue(0));")
    infer(opvet, folder, "shape = *context->GetInputShape(0);")
    guessed = opvet("run", "--op", folder)
    assert guessed.status("first") == "fail" and "mend InferShape" in guessed.said("first")
    stated = opvet("run", opvet.table("cases.csv", [row("case", "first", (64,))]), "--op", folder)
    assert stated.status("case") == "fail" and "InferShape" not in stated.said("case")


def test_an_output_that_the_operator_lacks_is_explained(opvet):
    folder = write_operator(opvet, "fills", golden=None, parameters='Input("x").DataType({ge::DT_FLOAT});')
    infer(opvet, folder, "shape = *context->GetInputShape(0);")
    rows = [
        row("listed", "fills", (64,)),
        row("inferred", "fills", (64,), output_shapes="", output_dtypes="", host_only="inference"),
    ]
    run = opvet("run", opvet.table("cases.csv", rows), "--op", folder, "-j", 1)
    assert "output_inplace_indexes" in run.said("listed")
    assert "null pointer" in run.said("inferred")
