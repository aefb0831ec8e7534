// A derivation as an SVG tree, whose nodes open their AVMs.

import { createDiagram, createSvgElement, measureText } from "./dom.js";
import { inspect } from "./state.js";

const ROW_HEIGHT = 36;
const BOX_HEIGHT = 20;
const GAP = 8;
const FONT_SIZE = 12;
const FORM_FONT_SIZE = 14;

function measureNode(node, showsLabels) {
  const text = (showsLabels && node.label) || node.name;
  const daughters = node.daughters.map((daughter) => measureNode(daughter, showsLabels));
  const boxWidth = measureText(text, FONT_SIZE) + 10;
  const innerWidth = daughters.length
    ? daughters.reduce((sum, daughter) => sum + daughter.width, 0)
    : measureText(node.form, FORM_FONT_SIZE) + GAP;
  const depth = 1 + Math.max(0, ...daughters.map((daughter) => daughter.depth));
  const width = Math.max(boxWidth + GAP, innerWidth);
  return { node, text, daughters, boxWidth, innerWidth, width, depth };
}

function createLine(x1, y1, x2, y2, className) {
  return createSvgElement("line", { x1, y1, x2, y2, class: className });
}

/**
 * `key` is the state key ("node" or "edge") that a click sets, and `address` is that of `root`.
 * With `fits`, the tree shrinks to the available width.
 */
export function renderTree(root, { key, address, showsLabels, fits }) {
  const measured = measureNode(root, showsLabels);
  const formTop = measured.depth * ROW_HEIGHT;
  const [lines, forms, boxes] = [[], [], []];

  /** Draw `layout` from `left`, and return the x coordinate of its centre. */
  function drawNode(layout, left, top, nodeAddress) {
    const { node, daughters, boxWidth, width } = layout;
    const box = createSvgElement("g", {
      role: "button",
      class: node.template_name ? "node template" : "node",
      "aria-label": [node.label, node.name, node.form].filter(Boolean).join(" "),
      "data-selects": `${key}=${nodeAddress}`,
      onclick: () => inspect({ [key]: nodeAddress }),
    });
    boxes.push(box);
    let offset = left + (width - layout.innerWidth) / 2;
    const centres = daughters.map((daughter, index) => {
      offset += daughter.width;
      return drawNode(
        daughter,
        offset - daughter.width,
        top + ROW_HEIGHT,
        `${nodeAddress}.${index}`,
      );
    });
    const middle = centres.length ? (centres[0] + centres.at(-1)) / 2 : left + width / 2;
    const x = Math.min(Math.max(middle, left + boxWidth / 2), left + width - boxWidth / 2);
    lines.push(
      ...centres.map((centre) => createLine(x, top + BOX_HEIGHT, centre, top + ROW_HEIGHT)),
    );
    if (!centres.length) {
      lines.push(createLine(x, top + BOX_HEIGHT, x, formTop, "leaf"));
      forms.push(createSvgElement("text", { x, y: formTop + 15, class: "form" }, node.form));
    }
    const template = node.template_name ? `, template ${node.template_name}` : "";
    box.append(
      createSvgElement("title", {}, node.name + template),
      createSvgElement("rect", {
        x: x - boxWidth / 2,
        y: top,
        width: boxWidth,
        height: BOX_HEIGHT,
        rx: 5,
      }),
      createSvgElement("text", { x, y: top + 14 }, layout.text),
    );
    return x;
  }

  drawNode(measured, 0, 2, address);
  const size = { width: measured.width, height: formTop + 24 };
  const viewBox = `0 0 ${size.width} ${size.height}`;
  const svg = createSvgElement("svg", { ...size, viewBox, class: "tree" }, lines, forms, boxes);
  return createDiagram(svg, fits);
}
