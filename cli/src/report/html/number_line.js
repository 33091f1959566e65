// A parameter's tested values, drawn against its declared bounds.

const LINE_WIDTH = 760;
const LINE_MARGIN = 70;

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Where each number goes. A gap grows with the logarithm of the distance, because on a true scale
 * 0 and 1 would be one dot beside a bound of a million.
 * @param {number[]} numbers
 */
function positions(numbers) {
  const sorted = [...new Set(numbers)].sort((a, b) => a - b);
  let length = 0;
  const offsets = sorted.map((value, index) => (length += index && 1 + Math.min(8, Math.log1p(value - sorted[index - 1]))));
  const room = LINE_WIDTH - 2 * LINE_MARGIN;
  return new Map(sorted.map((value, index) => [value, LINE_MARGIN + room * (length ? offsets[index] / length : 0.5)]));
}

/** @param {Bound} bound */
const boundText = (bound) => `${bound.side}${bound.on_length ? " length" : ""} ${bound.limit}`;

/** @param {Parameter} parameter */
function numberLine({ name, bounds, values }) {
  if (!bounds.length) return null;
  const points = values.flatMap(({ measure, ...value }) => (measure === undefined ? [] : [{ measure, ...value }]));
  points.sort((a, b) => a.measure - b.measure);
  const at = positions([...bounds.map((bound) => bound.limit), ...points.map((point) => point.measure)]);
  /** @param {number} value */
  const x = (value) => at.get(value) ?? 0;
  /** @param {string} side */
  const limits = (side) => bounds.filter((bound) => bound.side === side).map((bound) => x(bound.limit));
  const [from, to] = [Math.max(0, ...limits("min")), Math.min(LINE_WIDTH, ...limits("max"))];

  const marks = bounds.flatMap((bound, index) => {
    const [state, top] = [bound.met ? "met" : "missed", index % 2 ? 24 : 11];
    return [
      shape("line", { class: `bound ${state}`, x1: x(bound.limit), x2: x(bound.limit), y1: top + 4, y2: 56 }),
      shape("text", { class: state, x: x(bound.limit), y: top }, `${boundText(bound)}: ${state}`),
    ];
  });
  let labelledUpTo = -Infinity;
  const dots = points.flatMap(({ measure, text, invalid }) => {
    const halfWidth = 4 * String(measure).length;
    const hasRoom = x(measure) - halfWidth > labelledUpTo;
    if (hasRoom) labelledUpTo = x(measure) + halfWidth;
    return [
      shape("circle", { class: invalid ? "invalid" : "", cx: x(measure), cy: 44, r: 4 }, shape("title", {}, text)),
      hasRoom && shape("text", { x: x(measure), y: 70 }, String(measure)),
    ];
  });
  const states = bounds.map((bound) => `${boundText(bound)} ${bound.met ? "met" : "missed"}`).join(", ");
  const label = `${name}: ${states}; tested at ${points.map((point) => point.measure).join(", ") || "no known value"}`;
  return shape(
    "svg",
    { class: "number-line", viewBox: `0 0 ${LINE_WIDTH} 76`, role: "img", "aria-label": label },
    shape("rect", { class: "valid", x: from, width: Math.max(0, to - from), y: 32, height: 24 }),
    shape("line", { class: "axis", x1: 0, x2: LINE_WIDTH, y1: 44, y2: 44 }),
    ...marks,
    ...dots,
  );
}
