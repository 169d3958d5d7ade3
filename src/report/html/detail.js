// Everything about one record.

const PICTURE_WIDTH = 320;
const PICTURE_HEIGHT = 120;

function figure(picture, caption) {
  picture.setAttribute("role", "img");
  picture.setAttribute("aria-label", caption);
  return html("figure", {}, picture, html("figcaption", {}, caption));
}

function heatMap({rows, columns, cells}, shape) {
  const width = shape.at(-1) ?? 1;
  const height = shape.slice(0, -1).reduce((product, dim) => product * dim, 1);
  const span = (cell, count, length) => {
    const [first, last] = [Math.ceil((cell * length) / count), Math.ceil(((cell + 1) * length) / count) - 1];
    return first === last ? first : `${first}\u2013${last}`;
  };
  const marks = cells.flatMap((share, cell) => {
    if (share === 0) return [];
    const [y, x] = [Math.floor(cell / columns), cell % columns];
    const place = `row ${span(y, rows, height)}, column ${span(x, columns, width)}`;
    // Even one wrong element among many must be plain to see.
    const opacity = 0.6 + (0.4 * share) / 255;
    return svg(
      "rect", {x, y, width: 1, height: 1, opacity},
      svg("title", {}, `${place}: ${Math.ceil(share / 2.55)}% wrong`)
    );
  });
  const frame = {
    class: "heat",
    viewBox: `0 0 ${columns} ${rows}`,
    preserveAspectRatio: "none",
    "shape-rendering": "crispEdges",
    style: `aspect-ratio: ${PICTURE_WIDTH} / ${PICTURE_HEIGHT}`
  };
  return figure(
    svg("svg", frame, marks), `Where the errors lie: ${counted(height, "row")} of ${countText(width)}`
  );
}

function ulpHistogram(counts) {
  const floor = PICTURE_HEIGHT - 16;
  const step = PICTURE_WIDTH / counts.length;
  const tallest = Math.max(...counts, 1);
  const bound = (bucket) => (bucket === 0 ? "\u00bd" : String(2 ** (bucket - 1)));
  const columns = counts.flatMap((count, bucket) => {
    const last = bucket === counts.length - 1;
    const height = ((floor - 14) * Math.log1p(count)) / Math.log1p(tallest);
    const range = last ? `over ${bound(bucket - 1)}` : `up to ${bound(bucket)}`;
    const label = {x: last ? PICTURE_WIDTH : (bucket + 0.5) * step, "text-anchor": last ? "end" : "middle"};
    const outer = bucket === 0 ? {x: 2, "text-anchor": "start"} : {};
    // Neighbouring counts would overlap, so only the tallest of every four is written out.
    const first = bucket - (bucket % 4);
    const peak = count > 0 && bucket === counts.indexOf(Math.max(...counts.slice(first, first + 4)), first);
    return [
      count > 0 &&
        svg(
          "rect", {class: "column", x: bucket * step + 2, y: floor - height, width: step - 4, height, rx: 2},
          svg("title", {}, `${range} ULPs: ${counted(count, "element")}`)
        ),
      peak && svg("text", {...label, ...outer, y: floor - height - 4}, countText(count)),
      bucket % 3 === 0 && svg("text", {...label, y: PICTURE_HEIGHT - 3}, last ? "more" : bound(bucket)),
    ];
  });
  const axis = svg("line", {class: "rule", x2: PICTURE_WIDTH, y1: floor, y2: floor});
  return figure(
    svg("svg", {class: "histogram", viewBox: `0 0 ${PICTURE_WIDTH} ${PICTURE_HEIGHT}`}, axis, columns),
    "Elements by error in ULPs, on a log scale"
  );
}

function worstElements(elements, dtype) {
  const digits = /64|128/.test(dtype) ? 17 : /32/.test(dtype) ? 9 : 6;
  const line = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html(
    "table", {class: "worst"}, line("th", ["Worst elements", "Got", "Expected", "Allowed error"]),
    elements.map(
      ({index, actual, expected, allowed}) => line(
        "td",
        [shapeText(index), numberText(actual, digits), numberText(expected, digits), numberText(allowed, 2)]
      )
    )
  );
}

function facts(entries) {
  return html(
    "dl", {class: "facts"},
    entries.map(
      ([key, text]) =>
        html("div", {class: text.length > 24 ? "long" : undefined}, html("dt", {}, key), html("dd", {}, text))
    )
  );
}

function codeBlock(text) {
  const code = html("pre", {}, text);
  const click = ({target}) => {
    getSelection().selectAllChildren(code);
    // Unlike navigator.clipboard, this also works on a page that a CI server sends over plain HTTP.
    if (document.execCommand("copy")) target.textContent = "Copied";
  };
  return html("div", {class: "code"}, code, html("button", {click}, "Copy"));
}

function outputPart(output, title) {
  const {picture, shape} = output;
  // The name of the rule for dumps would read as a verdict.
  const standard = output.standard === "origin" ? "" : ` \u00b7 ${output.standard}`;
  return [
    html("h3", {}, title, " ", muted(`${output.dtype} ${shapeText(shape)}${standard}`)),
    facts(Object.entries(output.numbers).map(([key, value]) => [key, numberText(value)])),
    picture && html("div", {class: "pictures"}, heatMap(picture, shape), ulpHistogram(picture.ulp_histogram)),
    picture?.worst.length > 0 && worstElements(picture.worst, output.dtype),
  ];
}

function timingFacts(timing) {
  const times = [
    ["median", timing.median_us], ["spread", timing.spread_us], ["baseline", timing.baseline_us],
    ["third party", timing.third_party_us]
  ];
  return facts([
    ...times.filter(([, time]) => time !== undefined).map(([key, time]) => [key, timeText(time)]),
    ["samples", countText(timing.samples)],
    ["GB/s", numberText(timing.gigabytes_per_second, 3)],
  ]);
}

// `stack` is the call's, which only some of its records carry.
function recordDetail(row, record, stack) {
  const note = (tone, word, text) => html("p", {class: `finding ${tone}`}, html("b", {}, word), " ", text);
  const titled = (title, content) => (content ? [html("h3", {}, title), content] : []);
  const {metrics = [], shrunk, timing} = record;
  const details = Object.entries(record.details ?? {})
                    .filter(([key]) => key !== "stack" && key !== "arguments")
                    .map(([key, text]) => [key.replace(/^column /, ""), text]);
  return html(
    "div", {},
    html(
      "div", {class: "bar"}, badge(row.verdict), row.origin && badge("origin"), html("h2", {}, nameOf(row))
    ),
    html("code", {class: "muted"}, [row.module, record.op, record.id].filter(Boolean).join(" \u00b7 ")),
    record.reason && note(row.verdict, record.status, record.reason),
    record.findings.map(({kind, message}) => note(row.verdict, kind, message)),
    record.warnings.map((warning) => note("warned", "warning", warning)),
    titled(
      "Inputs and arguments",
      record.details?.arguments && html("pre", {class: "arguments"}, record.details.arguments)
    ),
    titled("Replay", record.replay && codeBlock(record.replay)),
    titled(
      "Smallest failing case",
      shrunk && facts([["case", shrunk.case], ["table", shrunk.table], ["call", shrunk.summary]])
    ),
    metrics.flatMap((output, number) => outputPart(output, row.call ? "Values" : `Output ${number}`)),
    titled("Time", timing && timingFacts(timing)), titled("Stack", stack && codeBlock(stack)),
    titled("Details", details.length > 0 && facts(details))
  );
}
