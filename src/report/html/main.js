// The totals, and the list of records with its filters.

class Browser {
  #verdicts = new Set();
  #scope = null;
  #selected = null;
  #buttons = new Map();

  constructor(rows) {
    this.rows = rows;
    byId("search").addEventListener("input", () => this.refresh());
    byId("scope").addEventListener("click", () => this.narrow("", null));
    byId("list").addEventListener("keydown", (event) => {
      const next = {
        ArrowDown: event.target.nextElementSibling,
        ArrowUp: event.target.previousElementSibling
      }[event.key];
      if (!next?.matches(".row")) return;
      event.preventDefault();
      next.focus();
      next.click();
    });
  }

  // Returns whether that verdict, or "warned", is now among those shown.
  toggle(verdict) {
    if (!this.#verdicts.delete(verdict)) this.#verdicts.add(verdict);
    this.refresh();
    return this.#verdicts.has(verdict);
  }

  narrow(label, rows, preferred) {
    this.#scope = rows;
    byId("scope").hidden = !rows;
    byId("scope").textContent = `\u2715 ${label}`;
    this.refresh(preferred);
  }

  #matches() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const verdicts = this.#verdicts;
    const textOf = (row) =>
      (row.searched ??=
         [(row.source ?? "") + row.case, row.op, row.dtype, row.module, row.says].join("\n").toLowerCase());
    const found = (this.#scope ?? this.rows)
                    .filter(
                      (row) => (verdicts.size === 0 || verdicts.has(row.verdict) ||
                                (row.warned && verdicts.has("warned"))) &&
                        words.every((word) => textOf(row).includes(word))
                    );
    const groups = groupBy(found, (row) => (row.origin && row.verdict === "fail" ? "origin" : row.verdict));
    return [].concat(...["origin", ...VERDICTS].map((group) => groups.get(group) ?? []));
  }

  refresh(preferred) {
    const found = this.#matches();
    byId("count").textContent = `${countText(found.length)} of ${countText(this.rows.length)}`;
    this.#buttons.clear();
    byId("list").replaceChildren(found.length === 0 ? html("p", {class: "muted"}, "Nothing matches.") : "");
    appendPaged(byId("list"), found, (row) => this.#button(row)).scrollTop = 0;
    return this.select(preferred ?? found[0]);
  }

  #button(row) {
    const button = html(
      "button", {class: "row", click: () => this.select(row)}, badge(row.verdict),
      (row.call ? shortened : clipped)(nameOf(row)),
      clipped([row.call ? row.place : row.op, row.dtype].filter(Boolean).join(" \u00b7 "), "muted"),
      row.says && clipped(row.says, "muted")
    );
    this.#buttons.set(row, button);
    return button;
  }

  async select(row) {
    this.#buttons.get(this.#selected)?.removeAttribute("aria-current");
    this.#buttons.get(row)?.setAttribute("aria-current", "true");
    this.#selected = row;
    byId("detail").hidden = !row;
    if (!row) return;
    const record = await loadRecord(row);
    const stack =
      record.details?.stack ?? (row.firstOfCall && (await loadRecord(row.firstOfCall)).details?.stack);
    if (this.#selected !== row) return;
    byId("detail").replaceChildren(recordDetail(row, record, stack));
    byId("detail").scrollTop = 0;
  }
}

function headline(run, rows, counts) {
  const noun = {compare: "tensor", replay: "record", check: "row", mutate: "mutant"}[run.command] ?? "case";
  const all = counted(rows.length + run.missing, noun);
  const origin = rows.find((row) => row.origin && row.verdict === "fail");
  const failed = counts.fail + counts.inherited;
  if (origin) return ["fail", `The divergence starts at ${origin.op}`];
  const errors = counts.error > 0 ? `, and ${countText(counts.error)} could not be judged` : "";
  if (failed > 0) return ["fail", `${countText(failed)} of ${all} failed${errors}`];
  if (errors) return ["error", `${countText(counts.error)} of ${all} could not be judged`];
  if (run.missing > 0)
    return ["fail", `The run did not finish: ${countText(run.missing)} of ${all} did not run`];
  if (run.unfinished) return ["fail", `The run did not finish: it stopped after ${all}`];
  if (counts.pass + counts.unchecked + counts.xfail === 0) return ["unchecked", "Nothing was judged"];
  if (counts.unchecked > 0)
    return ["unchecked", `Nothing failed, but ${countText(counts.unchecked)} of ${all} went unchecked`];
  const passed = counts.pass === rows.length ? (rows.length === 1 ? all : `All ${all}`) :
                                                                    `${countText(counts.pass)} of ${all}`;
  if (run.command === "check") return ["pass", `${passed} can be used; nothing was run`];
  return [counts.xfail > 0 ? "xfail" : "pass", `${passed} passed`];
}

function showTotals(run, rows, browser) {
  const counts = Object.fromEntries([...VERDICTS, "warned"].map((word) => [word, 0]));
  for (const row of rows) {
    ++counts[row.verdict];
    if (row.warned) ++counts.warned;
  }
  const [tone, text] = headline(run, rows, counts);
  document.title = `opvet: ${text}`;
  byId("headline").className = tone;
  byId("headline").textContent = text;
  const shard = run.shards > 1 && `only shard ${run.shard}/${run.shards}`;
  byId("about").textContent = [`opvet ${run.version}`, run.started, shard].filter(Boolean).join(" \u00b7 ");
  byId("command").textContent = run.line;

  const present = Object.keys(counts).filter((word) => counts[word] > 0);
  for (const word of present) {
    if (word !== "warned") byId("shares").append(html("span", {class: word, style: `flex: ${counts[word]}`}));
    const click = ({currentTarget}) => currentTarget.setAttribute("aria-pressed", browser.toggle(word));
    byId("totals").append(html(
      "button", {class: `chip ${word}`, "aria-pressed": "false", click},
      html("b", {}, countText(counts[word])), " ", word === "warned" ? "with warnings" : word
    ));
  }
  if (run.missing > 0)
    byId("totals"
    ).append(html("span", {class: "chip fail"}, html("b", {}, countText(run.missing)), " not run"));
}

const [run, rows] = await Promise.all([loadRun(), loadRows()]);
const browser = new Browser(rows);
showTotals(run, rows, browser);
const timed = rows.filter((row) => row.time !== undefined);
if (rows.some((row) => row.call)) {
  showDump(rows, browser);
} else if (rows.length > 0) {
  if (timed.length > 0) byId("overview").append(timesPanel(timed, browser));
  byId("overview").append(gridPanel(rows, browser));
}
byId("charts").append(...await coveragePanels());
await browser.refresh();
document.body.dataset.ready = "";
