// A dump's calls: their errors in call order, and the tree of modules that made them.

// The calls of one step and rank. A call's error is the largest among its outputs.
function callsOf(rows) {
  const paths = new Map();
  return [...groupBy(rows, (row) => Number(row.call)).values()].map((members) => {
    const first = members[0];
    let shown = first;
    let error, explained;
    for (const row of members) {
      row.firstOfCall = first;
      shown = worse(shown, row);
      if (row.role === "input" || row.error === undefined || row.error <= error) continue;
      ({error, explained} = row);
      if (row.verdict === shown.verdict) shown = row;
    }
    if (!paths.has(first.module)) paths.set(first.module, first.module?.split(".") ?? []);
    return {
      members,
      shown,
      error,
      explained,
      verdict: shown.verdict,
      name: first.op ?? first.case,
      position: Number(first.call),
      path: paths.get(first.module),
      origin: first.origin
    };
  });
}

const CHART = {
  height: 230,
  left: 64,
  right: 14,
  top: 24,
  bottom: 22,
  crowd: 2000
};

// Exact results and ones that are not finite each get a line of their own, outside the log scale.
function errorScale(calls) {
  let [least, most, infinite] = [Infinity, 0, false];
  const include = (value) => {
    if (!(value > 0 && value < Infinity)) return;
    least = Math.min(least, value);
    most = Math.max(most, value);
  };
  for (const {error, explained} of calls) {
    infinite ||= error === Infinity;
    include(error);
    include(explained);
  }
  const high = most > 0 ? Math.floor(Math.log10(most)) + 1 : 0;
  const low = most > 0 ? Math.floor(Math.log10(least)) : -8;
  const floor = CHART.height - CHART.bottom - 6;
  const [top, bottom] = [CHART.top + (infinite ? 22 : 0), floor - 22];
  const y = (value) => value === 0 ? floor :
    value === Infinity             ? CHART.top :
                                     bottom - ((Math.log10(value) - low) / (high - low)) * (bottom - top);
  const ticks = [[0, "exact"], ...(infinite ? [[Infinity, "not finite"]] : [])];
  for (let power = high; power >= low; power -= Math.ceil((high - low) / 6))
    ticks.push([10 ** power, power === 0 ? "1" : `1e${power}`]);
  return {y, ticks};
}

// Points that crowd each other merge into upright strokes: painting tens of thousands would take seconds.
function scatter(calls, x, y, tone, size) {
  const [step, gap] = calls.length > CHART.crowd ? [3, 5] : [1, 0];
  const columns = groupBy(calls, (call) => Math.round(x(call.position) / step) * step);
  const paths = [...columns].map(([at, members]) => {
    let d = "";
    let above = -Infinity;
    for (const height of Int16Array.from(members, (call) => Math.round(y(call))).sort()) {
      if (height - above > gap) d += `${d && `V${above}`}M${at} ${height}`;
      above = height;
    }
    return svg("path", {d: `${d}V${above}`});
  });
  return svg("g", {class: `points ${tone}`, "stroke-width": size}, paths);
}

function divergenceChart(allCalls, width, browser) {
  const calls = allCalls.filter((call) => call.error !== undefined);
  const last = allCalls.reduce((most, call) => Math.max(most, call.position), 1);
  const right = width - CHART.right;
  const x = (position) => CHART.left + 8 + (position / last) * (right - CHART.left - 16);
  const {y, ticks} = errorScale(calls);
  const size = calls.length > CHART.crowd ? 3 : calls.length > 200 ? 5 : 7;

  const parts = ticks.flatMap(
    ([value, label]) =>
      [svg("line", {class: "rule", x1: CHART.left, x2: right, y1: y(value), y2: y(value)}),
       svg("text", {x: CHART.left - 8, y: y(value) + 4, "text-anchor": "end"}, label),
  ]
  );
  const decade = 10 ** Math.max(0, Math.floor(Math.log10(last / 2)));
  for (let position = 0; position <= last; position += last / decade > 10 ? 2 * decade : decade)
    parts.push(
      svg("text", {x: x(position), y: CHART.height - 4, "text-anchor": "middle"}, countText(position))
    );
  const explained = calls.filter((call) => call.explained > 0 && call.explained < Infinity);
  parts.push(scatter(explained, x, (call) => y(call.explained), "skip", size / 2));
  const groups = groupBy(calls, (call) => call.verdict);
  for (const verdict of VERDICTS.toReversed().filter((word) => groups.has(word)))
    parts.push(scatter(groups.get(verdict), x, (call) => y(call.error), verdict, size));

  const origin = allCalls.find((call) => call.origin);
  if (origin) {
    const at = x(origin.position);
    const before = at > width / 2;
    parts.push(
      svg(
        "line",
        {class: "marker", x1: at, x2: at, y1: 2, y2: CHART.height - CHART.bottom, "stroke-dasharray": "3 3"}
      ),
      origin.error !== undefined && svg("circle", {class: "marker", cx: at, cy: y(origin.error), r: 7}),
      svg(
        "text", {class: "marker", x: at + (before ? -8 : 8), y: 12, "text-anchor": before ? "end" : "start"},
        `origin: ${origin.name}`
      )
    );
  }

  const nearest = (event) => {
    const box = chart.getBoundingClientRect();
    const [px, py] =
      [event.clientX - box.left, event.clientY - box.top].map((offset) => (offset * width) / box.width);
    let best = {distance: Infinity};
    for (const call of calls) {
      const distance = Math.hypot(x(call.position) - px, y(call.error) - py);
      if (distance < best.distance) best = {distance, call};
    }
    return best.call;
  };
  const caption = html(
    "figcaption", {class: "clipped"},
    "Each point is a call's largest relative error. Click one to see the call."
  );
  const pointermove = (event) => {
    const call = nearest(event);
    if (call) caption.textContent = `${call.name}: ${call.verdict}, error ${numberText(call.error, 3)}`;
  };
  const click = (event) => {
    const call = nearest(event);
    if (call) browser.narrow(call.name, call.members, call.shown);
  };
  const chart = svg(
    "svg", {
      class: "divergence",
      viewBox: `0 0 ${width} ${CHART.height}`,
      role: "img",
      "aria-label": "Error against call order",
      pointermove,
      click
    },
    parts
  );
  return html("figure", {}, chart, caption);
}

// A node's `children` are its calls and submodules, in the order that they ran.
function moduleNode(name, calls, depth) {
  const node =
    {name, calls, depth, verdict: worstOf(calls).verdict, origin: calls.some((call) => call.origin)};
  for (const {error} of calls) {
    if (error !== undefined && !(error <= node.error)) node.error = error;
  }
  return node;
}

// A module that runs again, as in the next decoding step or the backward pass, gets a node of its own.
function childrenOf({calls, depth}) {
  const runs = [];
  for (const call of calls) {
    const name = call.path[depth];
    if (name !== undefined && runs.at(-1)?.name === name) runs.at(-1).members.push(call);
    else runs.push({name, members: [call]});
  }
  return runs.map(({name, members
                  }) => (name === undefined ? members[0] : moduleNode(name, members, depth + 1)));
}

function fillTree(container, node, browser) {
  const label = (child, ...figures) =>
    [dot(child.verdict),
     shortened(child.name),
     child.origin && !child.calls && badge("origin"),
     muted([...figures, ...(child.error === undefined ? [] : [`error ${numberText(child.error, 2)}`])]
             .join(" \u00b7 ")),
  ];
  const draw = (child) => {
    if (!child.calls) {
      const click = () => browser.narrow(child.name, child.members, child.shown);
      return html("button", {class: `node ${child.origin ? "start" : ""}`, click}, label(child));
    }
    const inside = html("div");
    const open = () => inside.hasChildNodes() || fillTree(inside, child, browser);
    const click = () => {
      open();
      const own = child.calls.findLast((call) => call.path.length === child.depth);
      browser.narrow(child.name, child.calls.flatMap((call) => call.members), own?.shown);
    };
    if (child.origin) open();
    return html(
      "details", {open: child.origin ? "" : undefined},
      html(
        "summary", {class: "node", style: `--depth: ${child.depth - 1}`, click},
        label(child, counted(child.calls.length, "call"))
      ),
      inside
    );
  };
  const children = childrenOf(node);
  const throughOrigin = children.findIndex((child) => child.origin) + 10;
  return appendPaged(container, children, draw, Math.max(PAGE_LENGTH, throughOrigin));
}

function showDump(rows, browser) {
  const places = [...groupBy(rows.filter((row) => row.call), (row) => row.place ?? "")].map(
    ([name, members]) => ({name, calls: callsOf(members), verdict: worstOf(members).verdict})
  );
  const first = places.find((place) => place.calls.some((call) => call.origin)) ?? worstOf(places);
  const change = () => show(places[chooser.selectedIndex]);
  const chooser = html(
    "select", {"aria-label": "Step and rank", change},
    places.map(
      (place) =>
        html("option", {selected: place === first ? "" : undefined}, `${place.name}: ${place.verdict}`)
    )
  );

  function show({calls}) {
    const measured = calls.filter((call) => call.error !== undefined);
    const keys = VERDICTS.filter(
                           (verdict) => measured.some((call) => call.verdict === verdict)
    ).map((verdict) => legend(verdict, verdict));
    if (measured.some((call) => call.explained > 0))
      keys.push(legend("skip", "what inputs and dtype explain"));
    const width = Math.max(document.querySelector("main").clientWidth - 34, 320);
    byId("charts").replaceChildren(
      measured.length > 0 ? panel("Error by call order", keys, divergenceChart(calls, width, browser)) : ""
    );
    const tree = fillTree(html("div", {class: "scroll tree"}), {calls, depth: 0}, browser);
    byId("overview")
      .replaceChildren(
        panel("Modules", [muted(counted(calls.length, "call")), places.length > 1 && chooser], tree)
      );
    const start = tree.querySelector(".start");
    if (!start) return;
    const below = start.getBoundingClientRect().bottom - tree.getBoundingClientRect().top;
    tree.scrollTop = below - 0.85 * tree.clientHeight;
  }
  show(first);
}
