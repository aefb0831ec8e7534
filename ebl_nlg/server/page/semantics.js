// An MRS as a table, and a DMRS as a graph with arcs above the nodes.

import {
  createButton,
  createDiagram,
  createElement,
  createSvgElement,
  createTable,
  measureText,
} from "./dom.js";

const LEVEL_HEIGHT = 20;
const NODE_HEIGHT = 22;

function formatProperties(properties = {}) {
  return Object.entries(properties)
    .map((pair) => pair.join(" "))
    .join(", ");
}

/** `mrs` is MRS JSON. A variable is highlighted everywhere while it has the pointer or the focus. */
export function renderMrs(mrs) {
  const container = createElement("div", { class: "mrs" });
  const details = createElement("p", { class: "muted" }, "Point at a variable for its properties.");

  function renderVariable(name) {
    if (!Object.hasOwn(mrs.variables, name)) return JSON.stringify(name);
    const highlight = () => {
      for (const element of container.querySelectorAll(".variable")) {
        element.classList.toggle("highlighted", element.textContent === name);
      }
      details.textContent = `${name}: ${formatProperties(mrs.variables[name].properties) || "no properties"}`;
    };
    return createButton(name, highlight, {
      class: "variable",
      onfocus: highlight,
      onmouseenter: highlight,
    });
  }

  const renderPair = (role, name) =>
    name &&
    createElement(
      "span",
      { class: "pair" },
      createElement("small", {}, role),
      renderVariable(name),
    );
  const rows = mrs.relations.map((ep) => [
    renderVariable(ep.label),
    createElement("code", {}, ep.predicate),
    Object.entries(ep.arguments).map(([role, name]) => renderPair(role, name)),
  ]);
  const constraints = (mrs.constraints ?? []).map((constraint) => [
    renderVariable(constraint.high ?? constraint.left),
    renderPair(constraint.relation, constraint.low ?? constraint.right),
  ]);
  container.append(
    createElement(
      "p",
      { "data-arrows": "" },
      renderPair("TOP", mrs.top),
      renderPair("INDEX", mrs.index),
    ),
    createTable(["Label", "Predicate", "Arguments"], rows),
    createElement("p", { "data-arrows": "" }, constraints),
    details,
  );
  return container;
}

/** Give each arc the lowest level above the shorter arcs that it overlaps. */
function assignLevels(arcs) {
  arcs.sort((a, b) => a.end - a.start - (b.end - b.start));
  arcs.forEach((arc, index) => {
    const below = arcs
      .slice(0, index)
      .filter((other) => other.start < arc.end && arc.start < other.end);
    arc.level = 1 + Math.max(0, ...below.map((other) => other.level));
  });
}

function drawArc({ link, source, target, level }, baseline) {
  const direction = Math.sign(target.x - source.x) || 1;
  const inset = (node) => Math.max(4, node.width / 2 - 2 - 5 * level);
  const [x1, x2] = [source.x + direction * inset(source), target.x - direction * inset(target)];
  const [y, radius] = [baseline - level * LEVEL_HEIGHT, 6 * direction];
  const d = `M${x1},${baseline} V${y + 6} q0,-6 ${radius},-6 H${x2 - radius} q${radius},0 ${radius},6 V${baseline - 5}`;
  return createSvgElement(
    "g",
    { class: link.rargname === "RSTR" ? "arc restriction" : "arc" },
    createSvgElement("path", { d }),
    createSvgElement("polygon", {
      points: `${x2 - 3},${baseline - 7} ${x2 + 3},${baseline - 7} ${x2},${baseline}`,
    }),
    createSvgElement("text", { x: (x1 + x2) / 2, y: y - 3 }, `${link.rargname}/${link.post}`),
  );
}

/** `dmrs` is DMRS JSON. */
export function renderDmrs(dmrs, fits) {
  let width = 0;
  const nodes = new Map();
  for (const [index, node] of dmrs.nodes.entries()) {
    const text = node.predicate + (node.carg === undefined ? "" : `(${node.carg})`);
    const nodeWidth = Math.max(52, measureText(text, 12) + 12);
    nodes.set(node.nodeid, { node, index, text, width: nodeWidth, x: width + 10 + nodeWidth / 2 });
    width += nodeWidth + 20;
  }
  const arcs = dmrs.links
    .filter((link) => nodes.has(link.from) && nodes.has(link.to))
    .map((link) => {
      const [source, target] = [nodes.get(link.from), nodes.get(link.to)];
      const [start, end] = [source.index, target.index].sort((a, b) => a - b);
      return { link, source, target, start, end };
    });
  assignLevels(arcs);
  const baseline = 16 + LEVEL_HEIGHT * Math.max(0, ...arcs.map((arc) => arc.level));
  const boxes = [...nodes.values()].map(({ node, text, width: nodeWidth, x }) => {
    const roles = ["top", "index"].filter((role) => dmrs[role] === node.nodeid);
    return createSvgElement(
      "g",
      { class: "node" },
      createSvgElement("title", {}, formatProperties(node.sortinfo)),
      createSvgElement("rect", {
        x: x - nodeWidth / 2,
        y: baseline,
        width: nodeWidth,
        height: NODE_HEIGHT,
        rx: 5,
      }),
      createSvgElement("text", { x, y: baseline + 15 }, text),
      createSvgElement(
        "text",
        { x, y: baseline + 35, class: "role" },
        roles.join(", ").toUpperCase(),
      ),
    );
  });
  const height = baseline + 40;
  const attributes = {
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    class: "dmrs",
    role: "img",
    "aria-label": "DMRS",
  };
  const svg = createSvgElement(
    "svg",
    attributes,
    arcs.map((arc) => drawArc(arc, baseline)),
    boxes,
  );
  return createDiagram(svg, fits);
}
