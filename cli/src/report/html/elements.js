// Building blocks. Strings only ever become text nodes, so nothing in the data is parsed as markup.

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** A list draws this many rows at a time, which keeps the page quick however long the list is. */
const PAGE_ROWS = 100;

/**
 * @template {Element} E
 * @param {E} node
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {Record<string, string>} attributes @param {Child} label @param {() => void} onPress */
function button(attributes, label, onPress) {
  const node = element("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", onPress);
  return node;
}

/** @param {string} word */
const badge = (word) => element("span", { class: `badge ${word}` }, word);

/** @param {string} text */
const code = (text) => element("code", {}, text);

/** @param {number} amount */
const number = (amount) => amount.toLocaleString("en");

/** @param {Place} at */
const placeText = (at) => (at.line ? `${at.file}:${at.line}` : at.file);

/** @param {Place} at */
const place = (at) => element("span", { class: "place" }, placeText(at));

/** @param {Child[]} children */
const span = (...children) => element("span", {}, ...children);

/** A sentence with code between backticks. @param {string} text */
function prose(text) {
  const parts = text.split("`");
  return parts.length % 2 ? span(...parts.map((part, index) => (index % 2 ? code(part) : part))) : span(text);
}

/** @param {Child[]} items */
const list = (items) => fill(element("ul"), {}, items.map((item) => element("li", {}, item)));

/** @param {Child[]} cells */
const row = (cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

/** @param {Child[]} headings @param {HTMLElement} body */
function table(headings, body, className = "") {
  const head = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
  return element("table", { class: className }, element("thead", {}, head), body);
}

/**
 * Draws items into `container` a page at a time. The caller places the `more` button.
 * @template T
 * @param {HTMLElement} container
 * @param {(item: T) => HTMLElement} draw
 * @param {T[]} items
 */
function pager(container, draw, items = []) {
  let drawn = 0;
  const more = button({ class: "more" }, "", () => {
    // Focus moves to the first new row, or a keyboard user would have to walk back to it.
    drawPage()[0]?.querySelector(/** @type {"button"} */ ("summary, button"))?.focus();
  });
  function drawPage() {
    const rows = items.slice(drawn, drawn + PAGE_ROWS).map(draw);
    container.append(...rows);
    drawn += rows.length;
    more.hidden = drawn === items.length;
    more.textContent = `Show more (${number(items.length - drawn)} left)`;
    return rows;
  }
  /** @param {T[]} chosen */
  function show(chosen) {
    [items, drawn] = [chosen, 0];
    container.replaceChildren();
    drawPage();
  }
  drawPage();
  return { more, show };
}

/**
 * A search box, and a menu for each of the named fields.
 * @template T
 * @param {T[]} items
 * @param {(keyof T & string)[]} fields
 * @param {(item: T) => string} searchText
 * @param {(chosen: T[]) => void} onChange
 */
function filters(items, fields, searchText, onChange) {
  const search = element("input", { type: "search", placeholder: "Search", "aria-label": "Search" });
  const status = element("span", { class: "muted", role: "status" });
  const menus = fields.map((field) => {
    const values = [...new Set(items.map((item) => String(item[field])))].sort();
    const options = [new Option(`Any ${field}`, ""), ...values.map((value) => new Option(value, value))];
    return { field, menu: element("select", { "aria-label": field }, ...options) };
  });
  const texts = items.map((item) => searchText(item).toLowerCase());
  function apply() {
    const words = search.value.toLowerCase().split(/\s+/);
    const active = menus.filter(({ menu }) => menu.value).map(({ field, menu }) => ({ field, value: menu.value }));
    const chosen = items.filter(
      (item, index) =>
        active.every(({ field, value }) => item[field] === value) && words.every((word) => texts[index].includes(word)),
    );
    status.textContent = `${number(chosen.length)} of ${number(items.length)}`;
    onChange(chosen);
  }
  /** Clears every filter but these. @param {Record<string, string>} wanted */
  function set(wanted) {
    search.value = "";
    for (const { field, menu } of menus) {
      const value = wanted[field] ?? "";
      if (![...menu.options].some((option) => option.value === value)) menu.append(new Option(value, value));
      menu.value = value;
    }
    apply();
  }
  const bar = element("div", { class: "filters" }, search, ...menus.map(({ menu }) => menu), status);
  bar.addEventListener("input", apply);
  apply();
  return { bar, set };
}
