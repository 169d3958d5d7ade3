"""`opvet compare` on dumps of several steps and ranks, on damaged ones, and on plain tensor files."""

import json
import os
import pickle
import shlex
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from written_dumps import X, chain, origins, with_element, write_dump

SECOND = "Torch.second.0.forward"


def pair(opvet, target, **options):
    return write_dump(opvet.folder / "t", target, **options), write_dump(
        opvet.folder / "b", chain(), **options
    )


@pytest.mark.parametrize(
    ("spoil", "kind"),
    [
        (lambda values: values * np.float32(1.001), "value"),
        (lambda values: values[::-1].copy(), "value"),
        (with_element(np.nan), "nonfinite"),
        (lambda values: values.T.copy(), "shape"),
        (lambda values: values.astype(np.int32), "dtype"),
    ],
)
def test_an_unknown_operator_is_held_against_its_inputs(opvet, spoil, kind):
    run = opvet("compare", *pair(opvet, chain(spoil)))
    assert (run.code, origins(run), run.kinds(f"{SECOND}.output.0")) == (1, {SECOND}, {kind})
    again = opvet(*shlex.split(run.records[f"{SECOND}.output.0"]["replay"])[1:], out="opvet-out/replay")
    assert (again.code, list(again.records)) == (1, [f"{SECOND}.output.0"])


@pytest.mark.parametrize(("factor", "code"), [(1, 0), (1.02, 1)])
def test_one_wrong_element_in_a_large_noisy_tensor(opvet, factor, code):
    x, noise = np.random.default_rng(0).normal(size=(2, 200_000)).astype(np.float32)
    x[123_457] = 2
    noisy = x * (1 + np.float32(1e-3) * noise)
    output = np.maximum(noisy, 0)
    output[123_457] *= factor
    write_dump(
        opvet.folder / "b",
        {"Torch.a.0.forward": ([x], [x]), "Torch.relu.0.forward": ([x], [np.maximum(x, 0)])},
    )
    half = x.astype(np.float16)
    write_dump(
        opvet.folder / "t",
        {"Torch.a.0.forward": ([half], [noisy]), "Torch.relu.0.forward": ([noisy], [output])},
    )
    run = opvet("compare", "t", "b")
    assert (run.code, origins(run)) == (code, {"Torch.relu.0.forward"} if code else set())


def test_a_row_that_becomes_a_column_brings_no_fault(opvet):
    x = np.random.default_rng(0).normal(size=(1024, 32)).astype(np.float32)
    noisy = x.copy()
    noisy[7] *= 1.008
    for side, given, values in (("b", x, x), ("t", x.astype(np.float16), noisy)):
        calls = {"Torch.a.0.forward": ([given], [values]), "Torch.t.0.forward": ([values], [values.T.copy()])}
        write_dump(opvet.folder / side, calls)
    assert opvet("compare", "t", "b").code == 0


def test_it_starts_no_python(opvet):
    assert opvet("compare", *pair(opvet, chain()), env={"OPVET_PYTHON": "/absent"}).code == 0


def test_other_data_is_named_as_such(opvet):
    run = opvet("compare", *pair(opvet, chain(x=X + 1)))
    assert origins(run) == {"Torch.first.0.forward"}
    assert "It arrives so" in run.text


def write_ranks(root, spoil=lambda values: values):
    """Two steps of two ranks, which sum their results. Only rank 1 of step 1 is spoilt."""
    for step in range(2):
        ranks = [chain(x=X + step), chain(spoil, X - 1) if step else chain(x=X - 1)]
        shares = [calls["Torch.third.0.forward"][1][0] for calls in ranks]
        for rank, calls in enumerate(ranks):
            calls["Distributed.all_reduce.0.forward"] = ([shares[rank]], [sum(shares)])
            write_dump(root / f"step{step}" / f"rank{rank}", calls)
    return root


def test_the_origin_is_found_across_steps_and_ranks(opvet):
    bench = write_ranks(opvet.folder / "b")
    target = write_ranks(opvet.folder / "t", with_element(np.inf))
    for sides in ((target, bench), (target / "step1", bench / "step1"), (target,)):
        run = opvet("compare", *sides)
        assert f"ORIGIN {SECOND} (step1/rank1)" in run.text
        assert "more fail" not in run.text
    assert opvet("compare", target / "step0", bench / "step0").code == 0
    assert opvet("compare", target / "step0/rank1/dump.json", bench / "step0/rank1").code == 0


@pytest.mark.parametrize(("size", "code"), [(1e-7, 0), (1e-2, 1)])
def test_a_gradient_that_is_zero_in_theory_may_be_all_error(opvet, size, code):
    for side, noise in (("t", X[::-1]), ("b", X)):
        gradient, vanishing = X * (1 + 1e-6 * noise), noise[0] * size
        calls = {
            "Torch.a.0.backward": ([gradient], [gradient]),
            "Distributed.all_reduce.0.forward": ([vanishing], [vanishing]),
        }
        write_dump(opvet.folder / side, calls)
    assert opvet("compare", "t", "b").code == code


def test_a_rank_that_left_no_dump_is_an_error(opvet):
    bench, target = write_ranks(opvet.folder / "b"), write_ranks(opvet.folder / "t")
    (target / "step1/rank0/dump.json").unlink()
    run = opvet("compare", target, bench)
    assert (run.code, run.status("step1/rank0/dump.json")) == (1, "error")
    assert opvet("compare", target, bench, "-k", "*second*").code == 1


def test_two_leaves_of_one_file_both_keep_their_records(opvet):
    target, bench = pair(opvet, chain(lambda values: -values))
    for side in (target, bench):
        index = json.loads((side / "dump.json").read_text())
        index["data"]["Torch.third.0.forward"]["input_args"] = index["data"][SECOND]["output"]
        (side / "dump.json").write_text(json.dumps(index))
    first, again = opvet("compare", target, bench), opvet("report", "opvet-out")
    assert "3 passed, 3 failed" in first.text
    assert "3 passed, 3 failed" in again.text


def test_a_comparison_that_was_cut_short_is_never_reported_as_a_pass(opvet):
    bench, target = write_ranks(opvet.folder / "b"), write_ranks(opvet.folder / "t")
    assert (opvet("compare", target).code, opvet("report", "opvet-out").code) == (0, 0)
    assert "<error" not in (opvet.folder / "opvet-out/junit.xml").read_text()
    (bench / "step1/rank0/dump.json").write_text("{")
    assert opvet("compare", bench).code == 2
    run = opvet("report", "opvet-out")
    assert (run.code, run.not_passed()) == (1, {})
    assert "the run did not finish" in run.text
    assert ElementTree.parse(run.out / "junit.xml").find("testsuite").get("errors") == "1"


def test_a_file_name_that_is_not_utf8_spoils_no_report(opvet):
    name = os.fsdecode("张量.npy".encode("gbk"))
    np.save(opvet.folder / name, X)
    run = opvet("compare", name, name)
    assert run.code == 0
    assert "\ufffd" in (run.out / "results.csv").read_text(encoding="utf-8")
    assert "\ufffd" in ElementTree.parse(run.out / "junit.xml").find(".//testcase").get("name")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda file: file.unlink(), "No such file"),
        (lambda file: file.write_bytes(file.read_bytes()[:-8]), "truncated"),
        (lambda file: np.save(file, X[:4]), "dump.json says"),
    ],
)
def test_a_damaged_file_is_an_error_of_its_row(opvet, damage, words):
    target, bench = pair(opvet, chain())
    damage(target / "dump_tensor_data" / f"{SECOND}.output.0.npy")
    run = opvet("compare", target, bench)
    assert (run.code, list(run.not_passed())) == (1, [f"{SECOND}.output.0"])
    assert run.status(f"{SECOND}.output.0") == "error"
    assert words in run.text


def test_a_cut_dump_json_is_refused_with_its_line(opvet):
    target, bench = pair(opvet, chain())
    (target / "dump.json").write_text("\n".join((target / "dump.json").read_text().splitlines()[:20]))
    run = opvet("compare", target, bench)
    assert run.code == 2
    assert "dump.json:20: the file ends early" in run.text


def test_dumps_of_different_models_do_not_pass(opvet):
    run = opvet("compare", *pair(opvet, chain(names=("Torch.first.0", "Torch.b.0", "Torch.c.0"))))
    assert run.code == 1
    assert "Are these dumps of one model" in run.text


@pytest.mark.parametrize(
    ("flag", "ours", "theirs", "mapping"),
    [
        ("-am", "Mint.mine.0", "Torch.second.0", "- {ms_api: Mint.mine, pt_api: Torch.second}"),
        ("-dm", "Mint.mine.0", "Torch.second.0", f"Mint.mine.0.forward.output.0: {SECOND}.output.0"),
        ("-cm", "Cell.dense.Dense", "Module.fc.Linear", "dense.Dense: fc.Linear"),
        ("-lm", "Cell.dense.Dense", "Module.fc.Linear", "TopLayer: {dense: fc}"),
    ],
)
def test_a_mapping_pairs_mindspore_with_pytorch(opvet, flag, ours, theirs, mapping):
    calls = chain(lambda values: -values, names=("Mint.first.0", ours, "Mint.third.0"))
    target = write_dump(opvet.folder / "t", calls, framework="mindspore")
    bench = write_dump(opvet.folder / "b", chain(names=("Torch.first.0", theirs, "Torch.third.0")))
    row = f"{ours}.forward.output.0"
    assert opvet("compare", target, bench).records[row]["details"]["only"] == "target"
    run = opvet("compare", target, bench, flag, opvet.write("map.yaml", mapping))
    assert (run.records[row]["details"]["bench"], run.status(row)) == (f"{theirs}.forward.output.0", "fail")


def test_tensor_files_and_folders(opvet):
    for side, tail in (("a", 0), ("e", X[:, -1])):
        (opvet.folder / side / "deep").mkdir(parents=True)
        np.savez(
            opvet.folder / side / "deep/both.npz",
            same=X,
            cut=np.column_stack([X[:, :-1], X[:, -1] * 0 + tail]),
        )
    X.tofile(opvet.folder / "a/raw.bin")
    np.save(opvet.folder / "e/raw.npy", X)
    np.save(opvet.folder / "e/lone.npy", X)
    run = opvet("compare", "a", "e")
    assert {case: run.status(case) for case in run.records} == {
        "deep/both.npz::cut": "fail",
        "deep/both.npz::same": "pass",
        "raw.bin": "pass",
        "lone.npy": "error",
    }
    assert "needs --dtype" in opvet("compare", "a/raw.bin", "a/raw.bin").text
    X.astype(np.float16).tofile(opvet.folder / "half.bin")
    assert (
        opvet("compare", "half.bin", "a/raw.bin", "--dtype", "float16,float32", "--shape", "8,16").code == 0
    )
    assert opvet("compare", "half.bin", "e/raw.npy").code == 2


def test_a_pickle_is_never_executed(opvet):
    class Touch:
        def __reduce__(self):
            return open, (str(opvet.folder / "touched"), "w")

    with zipfile.ZipFile(opvet.folder / "x.pt", "w") as archive:
        archive.writestr("x/data.pkl", pickle.dumps(Touch(), protocol=2))
    assert opvet("compare", "x.pt", "x.pt").code == 2
    assert not (opvet.folder / "touched").exists()


def test_a_tensor_of_an_unknown_dtype_spoils_only_itself(opvet):
    index = {
        "plain": {"dtype": "F32", "shape": X.shape, "data_offsets": [0, X.nbytes]},
        "novel": {"dtype": "F3_E1M1", "shape": [8], "data_offsets": [X.nbytes, X.nbytes + 3]},
    }
    header = json.dumps(index).encode()
    for name in ("a.safetensors", "e.safetensors"):
        (opvet.folder / name).write_bytes(len(header).to_bytes(8, "little") + header + X.tobytes() + bytes(3))
    run = opvet("compare", "a.safetensors", "e.safetensors")
    assert {case.split("::")[-1]: run.status(case) for case in run.records} == {
        "plain": "pass",
        "novel": "error",
    }
    assert run.code == 1
    assert "F3_E1M1" in run.text


def test_layout_notes_of_an_npu_are_passed_over_but_a_lazy_negation_is_not(opvet):
    import torch

    x = torch.tensor(X)

    class OnNpu:
        def __reduce_ex__(self, protocol):
            rebuild, arguments = x.__reduce_ex__(protocol)
            return rebuild, (*arguments, {"base_sizes_/8/16/": True, "npu_format_/ND": True})

    for name, saved in {"cpu.pt": x, "npu.pt": OnNpu(), "negated.pt": x._neg_view()}.items():
        torch.save(saved, opvet.folder / name)
    assert opvet("compare", "npu.pt", "cpu.pt").code == 0
    assert opvet("compare", "negated.pt", "cpu.pt").code != 0


def with_leaves(folder, edit):
    """A dump of `chain` in which each tensor's leaf has no statistics, and what `edit` gives for its call."""
    file = write_dump(folder, chain(), task="statistics") / "dump.json"
    content = json.loads(file.read_text())
    for name, record in content["data"].items():
        for key, leaves in record.items():
            leaves[0] = {member: leaves[0][member] for member in ("type", "dtype", "shape")} | edit(name, key)
    file.write_text(json.dumps(content | {"task": "nan_check"}))
    return folder


def test_the_flags_of_nan_check_are_read_and_their_absence_is_no_all_clear(opvet):
    sound = with_leaves(opvet.folder / "s", lambda *_: {"is_nan": 0})
    run = opvet("compare", sound)
    assert (run.code, "No overflow" in run.text) == (0, True)
    faulty = with_leaves(
        opvet.folder / "t", lambda name, key: {"is_nan": int("second" in name and key == "output")}
    )
    for run in (opvet("compare", faulty), opvet("compare", faulty, sound)):
        assert (run.code, origins(run)) == (1, {"Torch.second.0.forward"})
    run = opvet("compare", with_leaves(opvet.folder / "e", lambda *_: {}))
    assert (run.code, "No overflow" in run.text) == (1, False)


def test_a_layer_mapping_renames_an_operator_only_in_its_class(opvet):
    def dumped(folder, operator, factor):
        names = [f"{operator}.0.forward", "Module.norm.Norm.forward.0"]
        write_dump(opvet.folder / folder, {name: ([X], [X * factor]) for name in names})
        opvet.write(f"{folder}/construct.json", json.dumps(dict(zip(names, [names[1], None], strict=True))))
        return folder

    sides = dumped("t", "Primitive.norm.RmsNorm", 3), dumped("b", "NPU.npu_rms_norm", 2)
    for holder, origin in (
        ("Norm", "Primitive.norm.RmsNorm.0.forward"),
        ("Other", "Module.norm.Norm.forward.0"),
    ):
        opvet.write("layers.yaml", f"{holder}:\n  RmsNorm: npu_rms_norm\n")
        assert origins(opvet("compare", *sides, "-lm", "layers.yaml")) == {origin}
