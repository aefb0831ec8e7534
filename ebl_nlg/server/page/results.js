// The readings of a sentence, or the strings of an MRS beside those of the plain chart.

import { listEdges } from "./chart.js";
import {
  createButton,
  createCard,
  createElement,
  createNotice,
  createTable,
  formatCount,
} from "./dom.js";
import { renderExplanation } from "./explanation.js";
import { buildSource, callOperation } from "./requests.js";
import { renderDmrs, renderMrs } from "./semantics.js";
import { EMPTY_INSPECTOR, EMPTY_SELECTION, updateState } from "./state.js";
import { renderTree } from "./tree.js";

const MAX_PREFETCH_MILLISECONDS = 2000;

export function listResults(state) {
  return callOperation("list_results", { source: buildSource(state) });
}

function renderSummary(response, noun) {
  const count =
    formatCount(response.readings, noun) +
    (response.complete || !response.readings ? "" : " (there may be more)");
  const reason = response.reason ?? response.error;
  return [
    createElement(
      "p",
      { class: "summary" },
      createElement("strong", {}, count),
      createElement("span", { class: "badge" }, `route: ${response.route}`),
      createElement(
        "span",
        { class: "badge" },
        `${response.ms.toFixed(response.ms < 10 ? 2 : 0)} ms`,
      ),
    ),
    reason && createNotice(response.status === "limit" ? "warning" : "error", reason),
    [...(response.notes ?? []), ...(response.relaxations ?? [])].map((note) =>
      createNotice("info", note),
    ),
  ];
}

function renderSelector(text, index, className, title) {
  const select = () => updateState({ result: index, ...EMPTY_INSPECTOR });
  return createButton(text, select, { class: className, title, "data-selects": `result=${index}` });
}

function renderStrings(response, isSelectable) {
  const rows = response.results.map(({ surface, score, templates }, index) => [
    isSelectable ? renderSelector(surface, index, "link surface") : surface,
    score.toFixed(2),
    templates.join(" ") || "–",
  ]);
  return [
    renderSummary(response, "string"),
    rows.length > 0 && createTable(["String", "Score", "Templates"], rows),
  ];
}

/** The plain chart can be slow, so its card is filled when its response arrives. */
function renderBaseline(state) {
  const body = createElement("div", { "aria-busy": true });
  listResults({ ...state, mode: "chart" })
    .then(
      (response) => renderStrings(response, false),
      (error) => createNotice("error", error.message),
    )
    .then((content) => body.replaceWith(createElement("div", {}, content)));
  return createCard("Plain chart", body);
}

export async function renderResultList(state, status) {
  const response = await listResults(state);
  if (state.task === "parse") {
    const selectors = response.results.map(({ root, score }, index) =>
      renderSelector(`${index + 1}`, index, "chip", `${root}, score ${score.toFixed(2)}`),
    );
    const group = createElement(
      "div",
      { class: "chips", "data-arrows": "", role: "group", "aria-label": "Readings" },
      selectors,
    );
    return [renderSummary(response, "reading"), selectors.length > 1 && group];
  }
  const isPlain = state.mode === "chart" || (state.mode === "auto" && !status.has_subgrammar);
  const card = createCard(
    isPlain ? "Plain chart" : `Mode ${state.mode}`,
    renderStrings(response, true),
  );
  return createElement("div", { class: "columns" }, card, !isPlain && renderBaseline(state));
}

function renderToggle(text, state, key, pressedValue, releasedValue) {
  const isPressed = state[key] === pressedValue;
  const toggle = () => updateState({ [key]: isPressed ? releasedValue : pressedValue });
  return createButton(text, toggle, { "aria-pressed": isPressed });
}

export async function renderResult(state) {
  const response = await listResults(state);
  if (!response.readings) return renderExplanation(state);
  const index = Math.min(Number(state.result), response.readings - 1);
  const result = await callOperation("describe_result", { source: buildSource(state), index });
  // The chart view needs a search of its own. If that is known to be cheap, start it now.
  if (response.route === "chart" && response.ms < MAX_PREFETCH_MILLISECONDS) listEdges(state);
  const fits = state.zoom === "fit";
  const generate = () =>
    updateState({ ...EMPTY_SELECTION, task: "generate", mrs: result.simplemrs, roots: "" });
  const toolbar = createElement(
    "span",
    { class: "toolbar" },
    renderToggle("Rule names", state, "tree", "rules", "labels"),
    renderToggle("Fit to width", state, "zoom", "fit", "full"),
    state.task === "parse" &&
      createButton("Generate from this reading", generate, { class: "primary" }),
  );
  const tree = renderTree(result.tree, {
    key: "node",
    address: `${index}`,
    showsLabels: state.tree === "labels",
    fits,
  });
  const text = createElement(
    "details",
    {},
    createElement("summary", {}, "SimpleMRS"),
    createElement("pre", {}, result.simplemrs),
  );
  return [
    createCard(["Tree", createElement("span", { class: "badge" }, result.root), toolbar], tree),
    result.notes?.map((note) => createNotice("warning", note)),
    result.dmrs && createCard("DMRS", renderDmrs(result.dmrs, fits)),
    createCard("MRS", result.mrs && renderMrs(result.mrs), text),
  ];
}
