// Renders the state of the URL, and again whenever it or the grammar changes.

import { renderChanges, renderNewWarnings } from "./changes.js";
import { renderChart } from "./chart.js";
import { createButton, createElement, createNotice, flattenChildren } from "./dom.js";
import { renderExplanation } from "./explanation.js";
import { renderInspector } from "./inspector.js";
import { handleKey, setTabStops } from "./keyboard.js";
import { buildSource, clearResponses, fetchStatus } from "./requests.js";
import { listResults, renderResult, renderResultList } from "./results.js";
import { EMPTY_SELECTION, getState, inspect, setDefaultMode, updateState } from "./state.js";

const POLL_MILLISECONDS = 200;
const TASKS = { parse: "Parse", generate: "Generate" };
const VIEWS = { results: "Results", chart: "Chart", explain: "Explain" };
const CONTROLS = "button, select, [role=button]";

const getElement = (id) => document.getElementById(id);
const form = getElement("input-form");
const renderedKeys = new Map(); // By section id: the inputs of its current content.
let status = null;
let runCount = 0;
let currentResults = null; // A promise of the input's results, for comparison after a reload.

function hasChanged(id, inputs) {
  const key = JSON.stringify(inputs);
  return renderedKeys.get(id) !== key && Boolean(renderedKeys.set(id, key));
}

function markSelection() {
  const state = getState();
  for (const element of document.querySelectorAll("[data-selects]")) {
    const [key, value] = element.dataset.selects.split("=");
    element.setAttribute("aria-current", state[key] === value);
  }
}

/** Replace the children of `section`. The focus moves to the equivalent new control. */
function replaceContent(section, content) {
  const identify = (control) => control.dataset.key ?? control.ariaLabel ?? control.textContent;
  const focused = section.contains(document.activeElement) && document.activeElement;
  section.replaceChildren(...flattenChildren(content));
  if (focused) {
    const control = [...section.querySelectorAll(CONTROLS)].find(
      (other) => !other.disabled && identify(other) === identify(focused),
    );
    section.tabIndex = -1;
    (control ?? section).focus({ preventScroll: true });
  }
  setTabStops(section);
  markSelection();
}

/** Fill the section `id` with the result of `render`, unless `inputs` are those of last time. */
async function updateSection(id, inputs, render) {
  if (!hasChanged(id, inputs)) return;
  const [section, key] = [getElement(id), renderedKeys.get(id)];
  section.ariaBusy = true;
  const content = await Promise.try(render).catch((error) => createNotice("error", error.message));
  if (renderedKeys.get(id) !== key) return;
  section.ariaBusy = null;
  replaceContent(section, content);
  section.querySelector(".match")?.scrollIntoView({ block: "center" });
}

function renderTabs(labels, key, changes = {}) {
  return Object.entries(labels).map(([value, label]) =>
    createButton(label, () => updateState({ ...changes, [key]: value }), {
      "data-selects": `${key}=${value}`,
    }),
  );
}

function fillForm(state) {
  const isParse = state.task === "parse";
  document.body.dataset.task = state.task;
  form.elements.input.value = buildSource(state).input;
  form.elements.input.ariaLabel = isParse ? "Sentence" : "MRS";
  form.elements.input.placeholder = isParse
    ? "Type a sentence, and press Enter"
    : "Paste an MRS, and press Enter";
  for (const name of ["n", "mode", "roots", "context"]) form.elements[name].value = state[name];
  getElement("run").textContent = isParse ? "Run parser" : "Run generator";
}

function submitForm(event) {
  event.preventDefault();
  const { input, ...options } = Object.fromEntries(new FormData(form));
  runCount += 1;
  updateState({
    ...EMPTY_SELECTION,
    ...options,
    [getState().task === "parse" ? "sentence" : "mrs"]: input,
  });
}

function renderPage() {
  const state = getState();
  const source = buildSource(state);
  if (hasChanged("form", [source, runCount])) {
    fillForm(state);
    clearResponses();
    getElement("changes").replaceChildren();
  }
  const select = (...keys) => [source, runCount, status.revision, keys.map((key) => state[key])];
  const view = source.input.trim() ? state.view : null;
  const fetchResults = () => view && listResults(state).catch(() => null);
  const [detailKeys, renderDetail] = new Map([
    ["results", [["result", "tree", "zoom"], renderResult]],
    ["chart", [["units", "exact", "rule", "page", "host", "slots"], renderChart]],
    ["explain", [[], renderExplanation]],
  ]).get(view) ?? [[], () => null];
  const unification = state.unified && [state.host, state.slots];
  updateSection(
    "overview",
    select("view"),
    () => view === "results" && renderResultList(state, status),
  );
  const detail = updateSection("detail", select("view", ...detailKeys), async () =>
    // If the search itself fails, the overview shows the error.
    view === "results" && !(await fetchResults()) ? null : renderDetail(state),
  );
  // The other views need no results, so that search waits until they are shown.
  if (hasChanged("results", select())) {
    currentResults = view === "results" ? fetchResults() : detail.then(fetchResults);
  }
  updateSection("inspector", [select("node", "edge", "name", "path"), unification], () =>
    renderInspector(state),
  );
  markSelection();
}

function renderGrammarError({ file, line, message }) {
  const position = [file, line].filter(Boolean).join(":");
  return createNotice(
    "error",
    createElement("strong", {}, position),
    createElement("pre", {}, message),
    "The last valid grammar is still being served.",
  );
}

async function rerunInput(previousWarnings) {
  const before = currentResults;
  clearResponses();
  renderPage();
  const after = currentResults;
  const notice = renderChanges(status.changed_files, await before, await after);
  const warnings = renderNewWarnings(previousWarnings, status.warnings);
  if (after === currentResults) getElement("changes").replaceChildren(notice, ...warnings);
}

function applyStatus(newStatus) {
  const previous = status;
  status = newStatus;
  const name = status.version || status.grammar.split(/[\\/]/).slice(-3).join("/");
  getElement("grammar").title = [status.grammar, ...status.warnings].join("\n");
  updateSection("grammar", [name, status.is_compiling], () =>
    status.is_compiling ? "Compiling…" : name,
  );
  updateSection(
    "grammar-error",
    status.error,
    () => status.error && renderGrammarError(status.error),
  );
  if (previous === null) {
    form.elements.mode.replaceChildren(
      ...status.modes.map((mode) => createElement("option", {}, mode)),
    );
    setDefaultMode(status.default_mode);
    getElement("context").hidden = !status.has_ranker;
    addEventListener("popstate", renderPage);
    renderPage();
  } else if (previous.revision !== status.revision) {
    rerunInput(previous.warnings);
  }
}

function pollStatus() {
  const reportFailure = () =>
    updateSection("grammar-error", "offline", () =>
      createNotice("error", "The server does not respond."),
    );
  fetchStatus()
    .then(applyStatus, reportFailure)
    .finally(() => setTimeout(pollStatus, POLL_MILLISECONDS));
}

getElement("tasks").append(...renderTabs(TASKS, "task", { ...EMPTY_SELECTION, roots: "" }));
getElement("views").append(...renderTabs(VIEWS, "view"));
getElement("lookup").addEventListener("submit", (event) => {
  event.preventDefault();
  inspect({ name: event.target.elements.name.value.trim() });
});
form.addEventListener("submit", submitForm);
form.elements.input.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
addEventListener("keydown", (event) =>
  event.key === "Escape" && !event.target.value ? inspect({}) : handleKey(event),
);
pollStatus();
