// The list of findings. A finding's details are drawn when it is first opened.

const entryPointsById = new Map(data.entry_points.map((entry) => [entry.id, entry]));

/** @param {string} id */
const testLabel = (id) => span(data.tests[id].name, " ", place(data.tests[id]));

/** @param {ProposedTable} proposed */
function proposedTable(proposed) {
  const body = element("tbody");
  const { more } = pager(body, ({ test, cells }) => row([testLabel(test), ...cells.map(code)]), proposed.rows);
  return element("div", {}, element("h3", {}, "Proposed table"), table(["Test", ...proposed.columns], body), more);
}

/** @param {Finding} finding @returns {Child[]} */
function testDetails(finding) {
  const repeats = finding.repeated_rows?.map(({ first, repeat }) => span(place(repeat), " repeats ", place(first)));
  if (finding.proofs) return [list(finding.proofs.map(({ test, text }) => span(testLabel(test), " ", prose(text))))];
  const tests = finding.roles.map(([role, id]) => span(badge(role), " ", testLabel(id)));
  return [repeats && list(repeats), finding.table ? proposedTable(finding.table) : list(tests), comparison(finding.roles)];
}

/** @param {Finding} finding */
function findingDetails(finding) {
  const entry = entryPointsById.get(finding.entry_point ?? "");
  return element(
    "div",
    {},
    element("p", {}, element("b", {}, "Fix: "), prose(finding.remedy)),
    finding.suppression && element("p", {}, element("b", {}, "Suppressed: "), finding.suppression),
    finding.source && element("pre", { tabindex: 0 }, finding.source),
    ...(entry ? [evidence(entry)] : testDetails(finding)),
  );
}

/** @param {Finding} finding */
function findingCard(finding) {
  const summary = element(
    "summary",
    {},
    badge(finding.severity),
    element("b", {}, finding.rule),
    finding.standing !== "open" && badge(finding.standing),
    place(finding),
    element("p", {}, prose(finding.message)),
  );
  const card = element("details", { class: "card finding" }, summary);
  card.addEventListener("toggle", () => card.append(findingDetails(finding)), { once: true });
  return card;
}

function findingsView() {
  const cards = element("div");
  const { more, show } = pager(cards, findingCard);
  /** @param {Finding} finding */
  const searchText = (finding) =>
    [finding.rule, finding.file, finding.message, ...finding.roles.map(([, id]) => data.tests[id].name)].join(" ");
  const { bar, set } = filters(data.findings, ["severity", "rule", "language", "project", "standing"], searchText, show);
  return { view: element("div", {}, bar, cards, more), set };
}
