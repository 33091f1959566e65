// The EP/BVA/NEG grid, and the evidence that a row opens to.

const AXES = /** @type {const} */ (["ep", "bva", "neg"]);

/** @param {EntryPoint} entry */
const testCount = (entry) => entry.tests.length + (entry.tests_omitted ?? 0);

/** @typedef {[heading: string, key: (entry: EntryPoint) => string | number]} Column */

/** @type {Column[]} */
const GRID_COLUMNS = [
  ["Entry point", (entry) => entry.name.toLowerCase()],
  ["File", (entry) => entry.file],
  ["Tests", testCount],
  ...AXES.map((axis) => /** @type {Column} */ ([axis.toUpperCase(), (entry) => OUTCOMES.indexOf(entry[axis].result)])),
  ["Verdict", (entry) => OUTCOMES.indexOf(entry.verdict)],
];

/** @param {Clause} clause */
const clauseLabel = (clause) => span(prose(clause.text), " ", place(clause));

/** @param {string} title @param {Child[]} children */
const folded = (title, ...children) => element("details", {}, element("summary", {}, title), ...children);

/** @param {number | undefined} omitted */
const andMore = (omitted) => (omitted ? ` and ${number(omitted)} more` : "");

/** @param {Parameter} parameter */
function parameterEvidence(parameter) {
  const rows = parameter.values.map((value) => {
    const tests = value.tests.map((id) => data.tests[id].name).join("; ") + andMore(value.tests_omitted);
    return row([span(code(value.text), " ", value.invalid && badge("invalid")), value.cluster, tests]);
  });
  const title = `Values that tests pass (${number(rows.length)}${andMore(parameter.values_omitted)})`;
  return element(
    "section",
    {},
    element("h3", {}, code(parameter.name), " ", element("span", { class: "muted" }, "EP "), badge(parameter.result)),
    parameter.contract.length > 0 && list(parameter.contract.map(clauseLabel)),
    numberLine(parameter),
    rows.length > 0 && folded(title, table(["Value", "Cluster", "Tests"], element("tbody", {}, ...rows))),
  );
}

/** @param {EntryPoint} entry */
function evidence(entry) {
  const axes = AXES.map((axis) => {
    const cells = row([badge(entry[axis].result), prose(entry[axis].evidence)]);
    cells.prepend(element("th", { scope: "row" }, axis.toUpperCase()));
    return cells;
  });
  /** @param {string} title @param {Child[]} items */
  const section = (title, items) => items.length > 0 && element("section", {}, element("h3", {}, title), list(items));
  return element(
    "div",
    {},
    element("pre", { tabindex: 0 }, entry.signature),
    element("table", { class: "axes" }, element("tbody", {}, ...axes)),
    section("Cases to add", entry.to_add.map(prose)),
    ...entry.parameters.map(parameterEvidence),
    section("Declared errors", entry.errors.map(clauseLabel)),
    folded(`Tests (${number(entry.tests.length)}${andMore(entry.tests_omitted)})`, list(entry.tests.map(testLabel))),
  );
}

/** @param {EntryPoint} entry */
function gridRow(entry) {
  const toggle = button({ class: "bare link", "aria-expanded": "false" }, entry.name, () => {
    const opens = toggle.ariaExpanded === "false";
    toggle.ariaExpanded = String(opens);
    if (!opens) return cells.nextElementSibling?.remove();
    cells.after(element("tr", { class: "evidence" }, element("td", { colspan: GRID_COLUMNS.length }, evidence(entry))));
  });
  const results = [...AXES.map((axis) => entry[axis].result), entry.verdict];
  const cells = row([toggle, place(entry), number(testCount(entry)), ...results.map(badge)]);
  return cells;
}

function coverageView() {
  const body = element("tbody");
  const { more, show } = pager(body, gridRow);
  let chosen = data.entry_points;
  /** Until a column is chosen, the worst come first. @type {(a: EntryPoint, b: EntryPoint) => number} */
  let order = () => 0;
  const draw = () => show([...chosen].sort(order));

  const headings = GRID_COLUMNS.map(([title, key], column) =>
    button({ class: "bare" }, title, () => {
      const cells = [...(grid.tHead?.rows[0].cells ?? [])];
      const ascends = cells[column].ariaSort !== "ascending";
      for (const cell of cells) cell.ariaSort = null;
      cells[column].ariaSort = ascends ? "ascending" : "descending";
      order = (a, b) => (Number(key(a) > key(b)) - Number(key(a) < key(b))) * (ascends ? 1 : -1);
      draw();
    }),
  );
  const grid = table(headings, body, "grid");
  const fields = /** @type {(keyof EntryPoint)[]} */ (["verdict", "language", "project"]);
  const { bar, set } = filters(data.entry_points, fields, (entry) => `${entry.name} ${entry.file}`, (entries) => {
    chosen = entries;
    draw();
  });
  const key =
    "EP: input classes. BVA: boundary values. NEG: error paths. " +
    "In a drawing, the band is the valid range, dots are tested values, and a hollow dot is one that the code rejects.";
  return { view: element("div", {}, bar, element("div", { class: "card" }, grid), more, element("p", { class: "muted" }, key)), set };
}
