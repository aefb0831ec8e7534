// Requests to the server. Responses are retained until the input or the grammar changes.

const responses = new Map();

export function clearResponses() {
  responses.clear();
}

async function fetchJson(path, options) {
  const response = await fetch(path, options);
  if (response.ok) return response.json();
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Error(isJson ? (await response.json()).error : await response.text());
}

export function fetchStatus() {
  return fetchJson("workbench/status");
}

export function callOperation(operation, parameters) {
  const body = JSON.stringify(parameters);
  const key = operation + body;
  if (!responses.has(key)) {
    const headers = { "Content-Type": "application/json" };
    const response = fetchJson(`workbench/${operation}`, { method: "POST", headers, body });
    response.catch(() => responses.delete(key));
    responses.set(key, response);
  }
  return responses.get(key);
}

/** Return the parameters of the search that `state` describes. */
export function buildSource(state) {
  const source = { task: state.task, results: Number(state.n), roots: state.roots };
  if (state.task === "parse") return { ...source, input: state.sentence };
  const context = state.context.split("\n").filter(Boolean);
  return { ...source, input: state.mrs, mode: state.mode, context };
}
