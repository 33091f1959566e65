// Two tests side by side, with the tokens that differ marked.

/** The comparison takes the product of the two lengths in time and memory. */
const MOST_COMPARISONS = 4e6;

/** @param {string} source */
const tokenize = (source) => source.match(/[\p{L}\p{N}_]+|\s+|[^]/gu) ?? [];

/**
 * The positions, on each side, of a longest common subsequence.
 * @param {string[]} left
 * @param {string[]} right
 */
function sharedPositions(left, right) {
  const width = right.length + 1;
  const lengths = new Uint16Array((left.length + 1) * width);
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      const at = i * width + j;
      lengths[at] = left[i] === right[j] ? lengths[at + width + 1] + 1 : Math.max(lengths[at + width], lengths[at + 1]);
    }
  }
  /** @type {Set<number>[]} */
  const shared = [new Set(), new Set()];
  for (let i = 0, j = 0; i < left.length && j < right.length; ) {
    if (left[i] === right[j]) {
      shared[0].add(i++);
      shared[1].add(j++);
    } else if (lengths[(i + 1) * width + j] >= lengths[i * width + j + 1]) i++;
    else j++;
  }
  return shared;
}

/** Layout is no difference, so spaces are never compared or marked. @param {string[]} sources @returns {Child[][]} */
function markDifferences(sources) {
  const tokens = sources.map(tokenize);
  const [left, right] = tokens.map((side) => side.filter((token) => token.trim()));
  if (!left.length || !right?.length || left.length * right.length > MOST_COMPARISONS) return sources.map((text) => [text]);
  return sharedPositions(left, right).map((shared, side) => {
    let position = 0;
    return tokens[side].map((token) => (!token.trim() || shared.has(position++) ? token : element("mark", {}, token)));
  });
}

/** The first test on the left, and on the right any of the others. @param {Finding["roles"]} roles */
function comparison(roles) {
  const [first, ...others] = roles.filter(([, id]) => data.tests[id].source !== null);
  if (!first) return null;
  const pair = element("div", { class: "pair" });
  const options = others.map(([, id]) => new Option(`${data.tests[id].name} (${placeText(data.tests[id])})`));
  const menu = element("select", {}, ...options);
  function draw() {
    const shown = others.length ? [first, others[menu.selectedIndex]] : [first];
    const marked = markDifferences(shown.map(([, id]) => data.tests[id].source ?? ""));
    const sides = shown.map(([role, id], side) => {
      const source = fill(element("pre"), { tabindex: 0 }, marked[side]);
      return element("div", {}, badge(role), " ", place(data.tests[id]), source);
    });
    pair.replaceChildren(...sides);
  }
  menu.addEventListener("change", draw);
  draw();
  return element("div", {}, others.length > 1 && element("label", {}, "Compare with ", menu), pair);
}
