// Building elements. A string child always becomes a text node, never markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const MIN_SCALE = 0.7;

function initialiseElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...flattenChildren(children));
  return element;
}

export function flattenChildren(children) {
  return [children].flat(Infinity).filter((child) => child || child === 0);
}

export function createElement(tag, attributes = {}, ...children) {
  return initialiseElement(document.createElement(tag), attributes, children);
}

export function createSvgElement(tag, attributes = {}, ...children) {
  return initialiseElement(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

export function createButton(content, onclick, attributes = {}) {
  return createElement("button", { type: "button", onclick, ...attributes }, content);
}

export function createCard(title, ...children) {
  return createElement("div", { class: "card" }, createElement("h2", {}, title), children);
}

/** `kind` is "info", "success", "warning" or "error". */
export function createNotice(kind, ...children) {
  return createElement("div", { class: `notice ${kind}` }, children);
}

export function createTable(headings, rows) {
  const head = headings.map((heading) => createElement("th", { scope: "col" }, heading));
  const body = rows.map((cells) =>
    createElement(
      "tr",
      {},
      cells.map((cell) => createElement("td", {}, cell)),
    ),
  );
  return createElement(
    "table",
    {},
    createElement("thead", {}, createElement("tr", {}, head)),
    createElement("tbody", { "data-arrows": "" }, body),
  );
}

/** With `fits`, `svg` shrinks to the available width, but not below a legible size. */
export function createDiagram(svg, fits) {
  if (fits) svg.style.minWidth = `${MIN_SCALE * svg.getAttribute("width")}px`;
  return createElement("div", { class: fits ? "diagram fit" : "diagram", "data-arrows": "" }, svg);
}

export function formatCount(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatLocation({ file, line }) {
  return file.split(/[\\/]/).at(-1) + (line ? `:${line}` : "");
}

const measuringContext = document.createElement("canvas").getContext("2d");

/** Return the width in pixels of `text` in the diagrams' font at `size` pixels. */
export function measureText(text, size) {
  measuringContext.font = `600 ${size}px system-ui, sans-serif`;
  return measuringContext.measureText(text).width;
}
