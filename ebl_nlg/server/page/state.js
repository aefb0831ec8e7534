// The state of the page. All of it is in the URL's fragment, which the server never receives.

const DEFAULTS = {
  task: "parse", // Or "generate".
  sentence: "",
  mrs: "",
  n: "10",
  mode: "auto",
  roots: "",
  context: "",
  view: "results", // Or "chart" or "explain".
  result: "0",
  tree: "labels", // Or "rules".
  zoom: "fit", // Or "full".
  node: "", // The address of the inspected node of a result.
  edge: "", // The address of the inspected chart edge, or of a node below it.
  name: "", // The inspected type, rule or entry.
  unified: "", // Non-empty to inspect the unification of `host` with `slots`.
  path: "",
  units: "", // The token positions or EPs of the chart's filter.
  exact: "",
  rule: "",
  page: "0",
  host: "",
  slots: "",
};

export const EMPTY_INSPECTOR = selectDefaults("node", "edge", "name", "unified", "path");
export const EMPTY_FILTER = selectDefaults("units", "exact", "rule", "page");
export const EMPTY_SELECTION = {
  ...EMPTY_INSPECTOR,
  ...EMPTY_FILTER,
  ...selectDefaults("result", "host", "slots"),
};

function selectDefaults(...keys) {
  return Object.fromEntries(keys.map((key) => [key, DEFAULTS[key]]));
}

export function setDefaultMode(mode) {
  DEFAULTS.mode = mode;
}

export function getState() {
  return { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

/** Apply `changes` and render. With `isTransient`, change only the current history entry's URL. */
export function updateState(changes, isTransient = false) {
  const entries = Object.entries({ ...getState(), ...changes });
  const fragment = new URLSearchParams(
    entries.filter(([key, value]) => `${value}` !== DEFAULTS[key]),
  );
  history[isTransient ? "replaceState" : "pushState"](null, "", `#${fragment}`);
  if (!isTransient) dispatchEvent(new Event("popstate"));
}

export function inspect(target) {
  updateState({ ...EMPTY_INSPECTOR, ...target });
}

export function splitList(text) {
  return text ? text.split(",") : [];
}
