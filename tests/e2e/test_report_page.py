"""report.html, in headless Chromium."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, opvet):
    """Opens the page of these records, or of the last run. It must raise no error and fetch nothing."""
    page = browser.new_page(offline=True, viewport={"width": 1360, "height": 900})
    noise = []
    page.on("pageerror", lambda error: noise.append(error))
    page.on("console", lambda message: noise.append(message.text))
    page.on("request", lambda request: request.url.endswith("/report.html") or noise.append(request.url))

    def open_page(records=None, **header):
        if records is not None:
            lines = [{"format": 1, "command": "run", **header}, *records]
            opvet.write("opvet-out/results.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
            opvet("report", "opvet-out")
        page.goto((opvet.folder / "opvet-out/report.html").as_uri())
        assert noise == []
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    page.close()
    assert noise == []


def record(name, status="pass", op="add", dtype="float32", **more):
    findings = [{"kind": "value", "message": f"{name} is off"}] if status == "fail" else []
    return {
        "id": f"t.csv::{name}",
        "case": name,
        "op": op,
        "dtype": dtype,
        "status": status,
        "values": "checked",
        "findings": findings,
        **more,
    }


def listed(page):
    return page.locator("#list .row > :nth-child(2)").all_text_contents()


def test_a_real_failure_is_shown_where_it_lies(opvet, show):
    opvet.write("kernels.py", "import numpy\ndef neg(x):\n    y = -x\n    y[2, 5:] += 1\n    return y\n")
    cells = {
        "testcase_name": "tail",
        "api_name": "kernels.neg",
        "tensor_view_shapes": ((4, 8),),
        "tensor_dtypes": "'float32'",
    }
    run = opvet("run", opvet.table("cases.csv", [cells]), "--reference", "numpy.negative")
    page = show()
    expect(page.locator("h1")).to_have_text("1 of 1 case failed")
    expect(page.locator("#detail .finding")).to_contain_text(run.records["tail"]["findings"][0]["message"])
    expect(page.locator("#detail pre")).to_have_text(run.records["tail"]["replay"])
    marks = page.locator(".heat rect title").all_text_contents()
    assert marks == [f"row 2, column {column}: 100% wrong" for column in (5, 6, 7)]
    bars = page.locator(".histogram rect title").all_text_contents()
    assert bars == ["up to ½ ULPs: 29 elements", "over 8192 ULPs: 3 elements"]
    assert sorted(page.locator(".worst td:first-child").all_text_contents()) == ["[2, 5]", "[2, 6]", "[2, 7]"]
    page.get_by_role("button", name="Copy").click()
    page.locator("#search").press("Control+v")
    expect(page.locator("#search")).to_have_value(run.records["tail"]["replay"])


def test_totals_grid_and_search_filter_the_list(show):
    page = show(
        [
            record("a", warnings=["weak tolerance"]),
            record("b", "skip", reason="no device"),
            record("c", "fail", op="mul", dtype="float16"),
            record("d", op="mul", dtype="float16"),
            record("e", op="mul", values="unchecked"),
        ]
    )
    assert listed(page) == ["c", "e", "a", "d", "b"]
    assert page.locator("#totals .chip").all_text_contents() == [
        "1 fail",
        "1 unchecked",
        "2 pass",
        "1 skip",
        "1 with warnings",
    ]
    assert page.locator(".grid tbody tr").first.locator("button").all_text_contents() == [
        "mul",
        "1 fail / 2",
        "1 unchecked",
    ]
    page.get_by_role("button", name="1 fail / 2").click()
    assert listed(page) == ["c", "d"]
    page.get_by_role("button", name="2 pass").click()
    assert listed(page) == ["d"]
    page.locator("#scope").click()
    assert listed(page) == ["a", "d"]
    page.locator("#list .row").first.press("ArrowDown")
    expect(page.locator("#detail h2")).to_have_text("d")
    page.locator("#search").fill("Tolerance weak")
    assert listed(page) == ["a"]
    page.locator("#search").fill("absent")
    expect(page.locator("#list")).to_have_text("Nothing matches.")
    expect(page.locator("#detail")).to_be_hidden()


@pytest.mark.parametrize(
    ("records", "header", "headline", "green"),
    [
        ([record("a"), record("b")], {}, "All 2 cases passed", True),
        ([record("a", values="unchecked")], {"command": "check"}, "1 row can be used; nothing was run", True),
        ([record("a", values="unchecked")], {}, "Nothing failed, but 1 of 1 case went unchecked", False),
        ([record("a")], {"planned": 3}, "The run did not finish: 2 of 3 cases did not run", False),
        ([record("a"), record("b", "error")], {}, "1 of 2 cases could not be judged", False),
        (
            [record("a", "fail"), record("b", "error")],
            {},
            "1 of 2 cases failed, and 1 could not be judged",
            False,
        ),
        ([record("a", "skip")], {}, "Nothing was judged", False),
        ([], {}, "Nothing was judged", False),
    ],
)
def test_the_headline_is_green_only_for_a_pass(show, records, header, headline, green):
    heading = show(records, **header).locator("h1")
    expect(heading).to_have_text(headline)
    assert (heading.get_attribute("class") == "pass") == green


def test_a_run_of_unknown_length_that_was_cut_short_is_not_green(opvet, show):
    opvet.write("opvet-out/.lock", "1")
    heading = show([record("a")], command="compare").locator("h1")
    expect(heading).to_have_text("The run did not finish: it stopped after 1 tensor")


def test_users_text_stays_text(show):
    text = '</script><img src=x id=planted>"&amp;<!-- 算子 \U0001f600'
    details = {"call": "0", "role": "output", "module": text, "place": text, "stack": text, text: text}
    metrics = [{"dtype": text, "standard": text, "numbers": {"error": 1, text: "nan"}}]
    for more in ({"timing": {"median_us": 1}}, {"details": details, "origin": True}):
        page = show(
            [record(text, "fail", text, text, replay=text, warnings=[text], metrics=metrics, **more)],
            arguments=[text],
        )
        assert (
            page.locator("#detail h2").text_content()
            == page.locator("#detail pre").first.text_content()
            == text
        )
        assert text in page.locator("#command").text_content()
        assert text in page.locator("#overview").text_content()
        assert page.locator("img, #planted").count() == 0


def test_a_long_run_is_drawn_in_pages_and_every_record_can_be_reached(show):
    page = show([record(f"case_{number}", replay=f"replay {number} " + "x" * 900) for number in range(3000)])
    assert page.locator("script.records").count() > 2
    assert len(listed(page)) == 100
    page.get_by_role("button", name="Show more (2,900 left)").click()
    assert listed(page)[-1] == "case_599"
    page.locator("#search").fill("case_2999")
    expect(page.locator("#detail pre")).to_contain_text("replay 2999 ")


def dumped(call, module, error, status="pass", place="step0/rank0", origin=False, **details):
    op = f"Functional.op.{call}.forward"
    shared = {"call": str(call), "module": module, "place": place}
    metrics = [{"numbers": {"error": error, "explained": 1e-7, "my_column": 0.25}}]
    return [
        record(
            f"{op}.input.0",
            op=op,
            id=f"{place}{op}.in",
            origin=origin,
            details={**shared, "role": "input", "stack": f"model.py:{call}"},
        ),
        record(
            f"{op}.output.0",
            status,
            op,
            id=f"{place}{op}.out",
            origin=origin,
            metrics=metrics,
            details={**shared, "role": "output", **details},
        ),
    ]


def test_a_dump_opens_at_its_origin(show):
    later = {"place": "step1/rank0"}
    page = show(
        [
            *dumped(0, "net.embed", 0),
            *dumped(0, "net.embed", 1e-7, **later),
            *dumped(1, "net.layers.0", 1e-2, "fail", origin=True, **later),
            *dumped(2, "net.head", "nan", "fail", inherited="Functional.op.1.forward", **later),
        ],
        command="compare",
    )
    expect(page.locator("h1")).to_have_text("The divergence starts at Functional.op.1.forward")
    expect(page.locator("#detail h2")).to_have_text("Functional.op.1.forward.output.0")
    nodes = page.locator(".tree .node").evaluate_all(
        "nodes => nodes.map(({children}) => `${children[1].title} ${children[0].title}`)"
    )
    assert nodes == [
        "net fail",
        "embed pass",
        "layers fail",
        "0 fail",
        "Functional.op.1.forward fail",
        "head inherited",
    ]
    points = [page.locator(f".points.{verdict}").bounding_box() for verdict in ("pass", "fail", "inherited")]
    assert points[0]["x"] < points[1]["x"] < points[2]["x"]
    assert points[0]["y"] > points[1]["y"] > points[2]["y"]
    assert page.locator("circle.marker").bounding_box()["x"] == pytest.approx(points[1]["x"], abs=12)

    page.mouse.click(points[2]["x"], points[2]["y"])
    expect(page.locator("#detail h2")).to_have_text("Functional.op.2.forward.output.0")
    page.locator(".tree summary", has_text="embed").click()
    expect(page.locator("#detail pre")).to_have_text("model.py:0")
    expect(page.locator("#detail .facts").first).to_contain_text("my_column0.25")
    page.locator("select").select_option(index=0)
    assert page.locator("circle.marker, .tree .fail").count() == 0


def test_a_late_origin_opens_among_its_modules_with_its_arguments(show):
    steps = [("net.embed", 1), ("net.layers.0", 3), ("net.embed", 1), ("net.layers.0", 80)]
    modules = [module for module, calls in steps for _ in range(calls)]
    last = dumped(
        len(modules), modules[-1], 1e-2, "fail", origin=True, arguments="input.0: <b>\ninput.dim: -1"
    )
    last[1]["case"] = "Module." + "same." * 60 + "differs"
    before = [record for call, module in enumerate(modules) for record in dumped(call, module, 0)]
    page = show(before + last, command="compare")
    expect(page.locator("#detail .arguments")).to_have_text("input.0: <b>\ninput.dim: -1")
    assert page.locator(".tree summary", has_text="embed").count() == 2
    for node in page.locator(".tree details[open] > summary, .tree .start").all():
        node.evaluate("node => node.closest('.tree').scrollIntoView()")
        assert node.evaluate(
            "node => { const {x, y} = node.getBoundingClientRect();"
            " return node.contains(document.elementFromPoint(x + 30, y + 10)); }"
        )
    name = page.locator("#list .start-cut", has_text="differs")
    outer, inner = name.bounding_box(), name.locator("bdi").bounding_box()
    assert inner["x"] < outer["x"]
    assert inner["x"] + inner["width"] == pytest.approx(outer["x"] + outer["width"], abs=2)


def test_times_are_ranked_against_the_baseline(show):
    times = {"same": (10, 10), "slower": (3000, 1500), "faster": (5, 20)}
    page = show(
        [
            record(name, timing={"median_us": now, "baseline_us": before})
            for name, (now, before) in times.items()
        ],
        command="bench",
    )
    lines = page.locator(".timed")
    assert lines.locator("b").all_text_contents() == ["2.00×", "1.00×", "0.25×"]
    now, before = (bar.bounding_box()["width"] for bar in lines.first.locator(".track span").all())
    assert now == pytest.approx(2 * before, rel=0.02)
    lines.first.click()
    expect(page.locator("#detail")).to_contain_text("baseline1.5 ms")


def test_the_page_follows_the_theme_and_fits_a_phone(show):
    page = show([record("a" * 300, "fail", op="b" * 300)])

    def brightness(scheme, part):
        page.emulate_media(color_scheme=scheme)
        return int(page.evaluate(f"() => getComputedStyle(document.body).{part}.match(/\\d+/)[0]"))

    assert brightness("light", "backgroundColor") > 200 > 60 > brightness("light", "color")
    assert brightness("dark", "backgroundColor") < 60 < 200 < brightness("dark", "color")
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 400


def test_coverage_shows_the_source_with_what_never_ran(opvet, show):
    folder = shutil.copytree(Path(__file__).parents[2] / "examples/row_softmax", opvet.folder / "row_softmax")
    header = folder / "op_kernel/row_softmax.h"
    header.write_text(header.read_text() + "// <img src=x onerror=alert(1)>\n")
    opvet("run", folder / "tests/st/kernel.csv", "-k", "float32", "--coverage")
    page = show()
    expect(page.locator("#charts .finding")).to_have_text("Tiling keys never chosen:\n2")
    page.get_by_text("op_kernel/row_softmax.h").click()
    expect(page.locator(".source > div", has_text="sum += Sum();")).to_contain_text("not compiled")
    expect(page.locator(".source > .pass", has_text="Exponentiate(Largest());").locator("b")).to_have_text(
        "64"
    )
    expect(page.locator(".source")).to_contain_text("<img src=x")

    header.write_text("\n" + header.read_text())
    opvet("report", "opvet-out")
    page = show()
    page.get_by_text("op_kernel/row_softmax.h").click()
    expect(page.locator("#charts")).to_contain_text("This file has changed since the run.")
