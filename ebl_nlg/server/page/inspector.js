// The side pane: the AVM of a node, an edge or a unification, or a definition.

import { renderAvm } from "./avm.js";
import { createButton, createElement, createNotice, formatCount } from "./dom.js";
import { renderClashes, renderLocation, renderName } from "./links.js";
import { buildSource, callOperation } from "./requests.js";
import { inspect, splitList } from "./state.js";
import { renderTree } from "./tree.js";

function renderHeading(title, subtitle) {
  const close = createButton("Close", () => inspect({}), { title: "Escape" });
  const text = createElement(
    "div",
    {},
    createElement("h2", {}, title),
    createElement("p", { class: "muted" }, subtitle),
  );
  return createElement("div", { class: "heading" }, text, close);
}

async function renderNode(state) {
  const parameters = {
    source: buildSource(state),
    node: state.edge || state.node,
    in_chart: Boolean(state.edge),
  };
  const node = await callOperation("describe_node", parameters);
  const treeOptions = { key: "edge", address: state.edge, showsLabels: false, fits: true };
  const explanation =
    "This analysis fails on features that the chart's packing restrictor ignores.";
  return [
    renderHeading(renderName(node.name), node.text),
    node.tree &&
      createElement(
        "details",
        {},
        createElement("summary", {}, "Derivation"),
        renderTree(node.tree, treeOptions),
      ),
    node.avm
      ? renderAvm(node.avm)
      : [createNotice("warning", explanation), renderClashes(node.clashes)],
  ];
}

async function renderUnification(state) {
  const edges = splitList(state.slots);
  const parameters = { source: buildSource(state), in_chart: true, rule: state.host, edges };
  const { avm, clashes } = await callOperation("unify_edges", parameters);
  const heading = renderHeading(
    renderName(state.host),
    `with ${formatCount(edges.filter(Boolean).length, "edge")}`,
  );
  if (avm) return [heading, createNotice("success", "They unify."), renderAvm(avm)];
  const summary = `Unification fails at ${formatCount(clashes.length, "path")}.`;
  return [heading, createNotice("error", summary), renderClashes(clashes, edges)];
}

function renderRelatives(label, names) {
  const links = names.length ? names.map((name) => [renderName(name), " "]) : "none";
  return [createElement("dt", {}, label), createElement("dd", { "data-arrows": "" }, links)];
}

async function renderDefinitions(name) {
  const { definitions } = await callOperation("describe_name", { name });
  return definitions.map((definition) => [
    renderHeading(
      definition.name,
      definition.sources.length ? definition.kind : "a type that the compiler adds",
    ),
    definition.docstring && createElement("p", { class: "docstring" }, definition.docstring),
    definition.kind === "type" &&
      createElement(
        "dl",
        {},
        renderRelatives("Supertypes", definition.supertypes),
        renderRelatives("Subtypes", definition.subtypes),
      ),
    definition.sources.map((source) => [
      renderLocation(source),
      createElement("pre", {}, source.text),
    ]),
    renderAvm(definition.avm),
  ]);
}

export async function renderInspector(state) {
  try {
    if (state.name) return await renderDefinitions(state.name);
    if (state.node || state.edge) return await renderNode(state);
    return state.unified && (await renderUnification(state));
  } catch (error) {
    return [renderHeading("Cannot inspect this", ""), createNotice("error", error.message)];
  }
}
