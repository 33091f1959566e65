// The totals, the charts by language and project, and what could not be read.

const SEVERITIES = ["error", "warning", "info"];
const OUTCOMES = ["SHALLOW", "UNKNOWN", "PASS", "N/A", "EXEMPT"];

/** @param {Record<string, number>} amounts */
const sum = (amounts) => Object.values(amounts).reduce((total, amount) => total + amount, 0);

/** @param {string} title @param {string[]} kinds */
function legend(title, kinds) {
  const keys = kinds.flatMap((kind) => [element("i", { class: kind }), kind]);
  return span(title, element("small", { class: "legend" }, ...keys));
}

/** @param {string[]} kinds @param {Record<string, number>} amounts @param {number} longest */
function stackedBar(kinds, amounts, longest) {
  const present = kinds.filter((kind) => amounts[kind]);
  const label = present.map((kind) => `${number(amounts[kind])} ${kind}`).join(", ") || "none";
  const parts = present.map((kind) => element("i", { class: kind, style: `width: ${(80 * amounts[kind]) / longest}%` }));
  return element("div", { class: "bar", role: "img", "aria-label": label, title: label }, ...parts, span(number(sum(amounts))));
}

/** @param {string} field @param {Record<string, Tally>} tallies @param {(wanted: Record<string, string>) => void} onPick */
function chart(field, tallies, onPick) {
  const groups = Object.entries(tallies);
  groups.sort(([, a], [, b]) => (b.findings.error ?? 0) - (a.findings.error ?? 0) || sum(b.findings) - sum(a.findings));
  const mostFindings = Math.max(1, ...groups.map(([, tally]) => sum(tally.findings)));
  const mostEntries = Math.max(1, ...groups.map(([, tally]) => sum(tally.entry_points)));
  const body = element("tbody");
  /** @param {[string, Tally]} group */
  const draw = ([name, tally]) =>
    row([
      button({ class: "bare link" }, name || "(none)", () => onPick({ [field]: name })),
      number(tally.tests),
      stackedBar(SEVERITIES, tally.findings, mostFindings),
      stackedBar(OUTCOMES, tally.entry_points, mostEntries),
    ]);
  const headings = [element("h2", {}, `By ${field}`), "Tests", legend("Open findings", SEVERITIES), legend("Entry points", OUTCOMES)];
  return element("section", { class: "card" }, table(headings, body, "chart"), pager(body, draw, groups).more);
}

/** @param {Data["remarks"][0]} list */
function remarkList({ heading, remarks, qualifies_verdict }) {
  const items = element("ul");
  const { more } = pager(items, (remark) => element("li", {}, place(remark), " ", prose(remark.text)), remarks);
  const summary = element("summary", {}, element("b", {}, `${heading} (${number(remarks.length)})`));
  return element("details", qualifies_verdict ? { class: "card", open: "" } : { class: "card" }, summary, items, more);
}

/** @param {(wanted: Record<string, string>) => void} onPick */
function overview(onPick) {
  const totals = data.totals.flatMap(([label, text]) => [element("dt", {}, label), element("dd", {}, text)]);
  return element(
    "div",
    {},
    element("section", { class: "card" }, element("dl", { class: "totals" }, ...totals)),
    ...data.remarks.filter((list) => list.qualifies_verdict).map(remarkList),
    chart("language", data.languages, onPick),
    chart("project", data.projects, onPick),
    ...data.remarks.filter((list) => !list.qualifies_verdict).map(remarkList),
  );
}
