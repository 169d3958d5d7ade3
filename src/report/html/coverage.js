// Each operator's source, with what never ran. A file's lines are drawn when it is opened.

function sourceLines(file) {
  if (file.text === null) return html("p", {class: "muted"}, "This file has changed since the run.");
  const [counts, ways, uncompiled] = [new Map(file.lines), new Map(file.ways), new Set(file.uncompiled)];
  const draw = (text, index) => {
    const count = counts.get(index + 1);
    const [taken, all] = ways.get(index + 1) ?? [0, 0];
    const [tone, note] = uncompiled.has(index + 1) ? ["fail", "not compiled"] :
      count === 0                                  ? ["fail", "never ran"] :
      taken < all                                  ? ["unchecked", `${taken} of ${all} ways`] :
                                       count > 0 ? ["pass", countText(count)] :
                                                   ["", ""];
    return html("div", {class: tone}, muted(index + 1), html("b", {}, note), html("code", {}, text));
  };
  return html("div", {class: "source"}, file.text.split(/\r?\n/).map(draw));
}

function coveredFile(file) {
  const missed = file.lines.filter(([, count]) => count === 0).length + file.uncompiled.length;
  const untaken = file.ways.reduce((sum, [, [taken, all]]) => sum + all - taken, 0);
  const toggle = ({currentTarget}) => {
    if (currentTarget.childElementCount > 1) return;
    const source = currentTarget.appendChild(sourceLines(file));
    source.scrollTop = (source.querySelector(".fail, .unchecked")?.offsetTop ?? 0) - 60;
  };
  return html(
    "details", {toggle},
    html(
      "summary", {class: "node"},
      dot(
        missed > 0    ? "fail" :
          untaken > 0 ? "unchecked" :
                        "pass"
      ),
      clipped(file.name),
      muted(`${counted(missed, "line")} never ran, ${counted(untaken, "way")} never taken`)
    )
  );
}

async function coveragePanels() {
  const operators = (await Promise.all(blocksOf("coverage").map(unpack))).flatMap((text) => JSON.parse(text));
  return operators.map(
    (operator) => panel(
      `Coverage of ${operator.name}`, [], operator.totals.map((text) => html("p", {}, text)),
      operator.unchosen.length > 0 &&
        html(
          "p", {class: "finding unchecked scroll"},
          `Tiling keys never chosen:\n${operator.unchosen.join("\n")}`
        ),
      operator.files.map(coveredFile)
    )
  );
}
