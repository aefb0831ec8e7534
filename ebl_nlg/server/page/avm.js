// An AVM with folding, coreference highlighting and a search by path. Folded parts are not built.

import { createButton, createElement, formatCount } from "./dom.js";
import { setTabStops } from "./keyboard.js";
import { renderName } from "./links.js";
import { getState, updateState } from "./state.js";

const INITIAL_ROW_COUNT = 45;
const MAX_MATCHES = 100;

const joinPath = (path, feature) => (path ? `${path}.${feature}` : feature);

/** Return [path, node] for each node of `root`, breadth first. References are not followed. */
function listNodes(root) {
  const nodes = [["", root]];
  for (const [path, node] of nodes) {
    for (const [feature, value] of Object.entries(node.features))
      nodes.push([joinPath(path, feature), value]);
  }
  return nodes;
}

class AvmView {
  constructor(root) {
    this.root = root;
    this.nodes = listNodes(root);
    this.nodesByTag = new Map(
      this.nodes
        .filter(([, node]) => node.tag && !node.is_reference)
        .map(([, node]) => [node.tag, node]),
    );
    this.body = createElement("div", { class: "avm", "data-arrows": "" });
    this.summary = createElement("p", { class: "muted", role: "status" });
  }

  resolveNode(node) {
    return node.is_reference ? this.nodesByTag.get(node.tag) : node;
  }

  /** Return the paths that end in `features`. These may lead through coreferences. */
  findPaths(features) {
    const follow = (start) =>
      features.reduce((node, feature) => node && this.resolveNode(node).features[feature], start);
    if (follow(this.root)) return [features.join(".")];
    return this.nodes
      .filter(([, node]) => follow(node))
      .map(([path]) => joinPath(path, features.join(".")));
  }

  search(query) {
    const features = query
      .toUpperCase()
      .split(/[.\s]+/)
      .filter(Boolean);
    if (features.length) {
      const paths = this.findPaths(features);
      return this.reveal(paths, `${formatCount(paths.length, "path")} found`);
    }
    const rows = this.nodes.slice(0, INITIAL_ROW_COUNT).filter(([, node]) => !node.is_reference);
    this.unfoldPaths(rows.map(([path]) => path.split(".").slice(0, -1).join(".")));
  }

  unfoldPaths(paths) {
    this.matches = new Set();
    this.unfolded = new Set(["", ...paths]);
    this.summary.textContent = "";
    this.render();
  }

  /** Mark `paths`, and unfold what hides them. Unless `keepsFolding`, fold everything else. */
  reveal(paths, summary, keepsFolding = false) {
    this.matches = new Set(paths.slice(0, MAX_MATCHES));
    if (!keepsFolding) this.unfolded = new Set(["", ...this.matches]);
    for (const features of [...this.matches].map((path) => path.split("."))) {
      features.forEach((_, length) => this.unfolded.add(features.slice(0, length).join(".")));
    }
    this.summary.textContent =
      summary + (paths.length > MAX_MATCHES ? `; the first ${MAX_MATCHES} are marked` : "");
    this.render();
    const focused = this.body.contains(document.activeElement) ? document.activeElement : null;
    (focused ?? this.body.querySelector(".match"))?.scrollIntoView({
      block: "nearest",
      inline: "nearest",
    });
  }

  highlightTag(tag) {
    for (const element of this.body.querySelectorAll(".tag")) {
      element.classList.toggle("highlighted", element.textContent === `${tag}`);
    }
  }

  renderTag(tag, path) {
    const highlight = () => this.highlightTag(tag);
    const revealAll = () => {
      const paths = this.nodes.filter(([, node]) => node.tag === tag).map(([other]) => other);
      this.reveal(paths, `#${tag} is at ${formatCount(paths.length, "path")}`, true);
      highlight();
    };
    const attributes = { class: "tag", "data-key": `#${path}`, title: "Show all coreferent paths" };
    return createButton(`${tag}`, revealAll, {
      ...attributes,
      onmouseenter: highlight,
      onfocus: highlight,
    });
  }

  renderRow(feature, reference, path) {
    const node = this.resolveNode(reference);
    const features = Object.entries(node.features);
    const isUnfolded = features.length > 0 && this.unfolded.has(path);
    const toggle = () => {
      if (!this.unfolded.delete(path)) this.unfolded.add(path);
      this.render();
    };
    const attributes = { class: "feature", title: path };
    const name = features.length
      ? createButton(feature, toggle, {
          ...attributes,
          "aria-expanded": isUnfolded,
          "data-key": path,
        })
      : createElement("span", attributes, feature);
    const type = /^["^]/.test(node.type)
      ? createElement("span", { class: "string" }, node.type)
      : renderName(node.type);
    const head = createElement(
      "div",
      { class: this.matches.has(path) ? "row match" : "row" },
      feature && name,
      node.tag && this.renderTag(node.tag, path),
      type,
    );
    if (!isUnfolded) return head;
    const rows = features.map(([name, value]) => this.renderRow(name, value, joinPath(path, name)));
    return [head, createElement("div", { class: "matrix" }, rows)];
  }

  render() {
    const focusedKey =
      this.body.contains(document.activeElement) && document.activeElement.dataset.key;
    this.body.replaceChildren(createElement("div", {}, this.renderRow("", this.root, "")));
    if (focusedKey)
      this.body
        .querySelector(`[data-key="${CSS.escape(focusedKey)}"]`)
        ?.focus({ preventScroll: true });
    if (this.body.parentNode) setTabStops(this.body.parentNode);
  }
}

export function renderAvm(root) {
  const view = new AvmView(root);
  const { path } = getState();
  const input = createElement("input", {
    type: "search",
    value: path,
    spellcheck: "false",
    "aria-label": "Path",
    placeholder: "Path, such as HOOK.INDEX",
    oninput: () => {
      updateState({ path: input.value }, true);
      view.search(input.value);
    },
  });
  const allPaths = view.nodes
    .filter(([, node]) => !node.is_reference)
    .map(([nodePath]) => nodePath);
  const toolbar = createElement(
    "div",
    { class: "toolbar" },
    input,
    createButton("Unfold all", () => view.unfoldPaths(allPaths)),
    createButton("Fold all", () => view.unfoldPaths([])),
  );
  view.search(path);
  return createElement("div", { class: "avm-view" }, toolbar, view.summary, view.body);
}
