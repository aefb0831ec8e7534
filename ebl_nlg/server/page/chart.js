// The chart's edges, filtered by span, EP or rule, and the choice of edges to unify.

import {
  createButton,
  createCard,
  createElement,
  createNotice,
  createTable,
  formatCount,
} from "./dom.js";
import { renderName } from "./links.js";
import { buildSource, callOperation } from "./requests.js";
import { EMPTY_FILTER, EMPTY_INSPECTOR, inspect, splitList, updateState } from "./state.js";

const HEAT_LEVELS = 5;

export function listEdges(state) {
  return callOperation("list_edges", {
    source: buildSource(state),
    in_chart: true,
    units: splitList(state.units).map(Number),
    exact: Boolean(state.exact),
    rule: state.rule,
    page: Number(state.page),
    edges: splitList(state.slots),
  });
}

function setFilter(changes) {
  updateState({ ...changes, page: 0 });
}

/** Join the texts of an edge's daughters, without the middle of a long one. */
function formatParts(parts) {
  const shorten = (words) =>
    words.length > 6 ? [...words.slice(0, 2), "…", ...words.slice(-2)] : words;
  return parts.map((part) => shorten(part.split(" ")).join(" ")).join(" · ");
}

function formatCover(units, chart, state) {
  if (state.task === "parse") return `${units[0]}–${units.at(-1) + 1}`;
  const names = units.map((index) => chart.units[index]).join(", ");
  return createElement("span", { title: names }, `${units.length} of ${chart.units.length}`);
}

/** Return a matrix with the edge count of each span: a row for its start, a column for its end. */
function renderSpans(chart, state) {
  const maxCount = Math.max(2, ...chart.span_counts.map(([, , count]) => count));
  const position = (element, row, column) => {
    element.style.gridArea = `${row} / ${column}`;
    return element;
  };
  const words = chart.units.map((word, index) =>
    position(createElement("span", { class: "word" }, word), index + 1, `1 / auto / ${index + 2}`),
  );
  const spans = chart.span_counts.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const cells = spans.map(([start, end, count]) => {
    const units = Array.from({ length: end - start }, (_, offset) => start + offset).join();
    const title = `${start}–${end} ${chart.units.slice(start, end).join(" ")}: ${formatCount(count, "edge")}`;
    const heat = Math.floor(((HEAT_LEVELS - 1) * Math.log(count)) / Math.log(maxCount));
    const isPressed = Boolean(state.exact) && state.units === units;
    const select = () => setFilter(isPressed ? { units: "", exact: "" } : { units, exact: 1 });
    const attributes = {
      class: `heat-${heat}`,
      title,
      "aria-label": title,
      "aria-pressed": isPressed,
    };
    return position(
      createButton(count < 1000 ? `${count}` : `${Math.floor(count / 1000)}k`, select, attributes),
      start + 1,
      end + 1,
    );
  });
  return createElement(
    "div",
    { class: "diagram" },
    createElement("div", { class: "spans", "data-arrows": "" }, words, cells),
  );
}

function renderUnitToggles(chart, state) {
  const selected = new Set(splitList(state.units).map(Number));
  const toggles = chart.units.map((text, index) => {
    const toggle = () => setFilter({ units: [...selected.symmetricDifference(new Set([index]))] });
    return createButton(text, toggle, { class: "chip", "aria-pressed": selected.has(index) });
  });
  return createElement("div", { class: "chips", "data-arrows": "" }, toggles);
}

function renderFilter(chart, state) {
  const counts = new Map([...(state.rule ? [[state.rule, 0]] : []), ...chart.rule_counts]);
  const rules = createElement(
    "select",
    { "aria-label": "Rule or entry", onchange: () => setFilter({ rule: rules.value }) },
    createElement("option", { value: "" }, "Any rule or entry"),
    [...counts].map(([name, count]) =>
      createElement("option", { value: name }, `${name} (${count})`),
    ),
  );
  rules.value = state.rule;
  const exact = createButton(
    "Nothing else covered",
    () => setFilter({ exact: state.exact ? "" : 1 }),
    { "aria-pressed": Boolean(state.exact) },
  );
  return createElement(
    "div",
    { class: "toolbar" },
    rules,
    exact,
    createButton("Clear filter", () => setFilter(EMPTY_FILTER)),
  );
}

function renderPager(chart, page) {
  const pageCount = Math.ceil(chart.match_count / chart.page_size);
  const renderStep = (text, target) =>
    createButton(text, () => updateState({ page: target }), {
      disabled: target < 0 || target >= pageCount ? "" : null,
    });
  return (
    pageCount > 1 &&
    createElement(
      "span",
      { class: "toolbar" },
      renderStep("Previous", page - 1),
      `${page + 1} / ${pageCount}`,
      renderStep("Next", page + 1),
    )
  );
}

function renderEdges(chart, state) {
  const slots = splitList(state.slots);
  const addDaughter = (id) => {
    const index = slots.includes("") ? slots.indexOf("") : slots.length;
    updateState({ slots: [...slots.slice(0, index), id, ...slots.slice(index + 1)], unified: "" });
  };
  const isFull =
    slots.filter(Boolean).length >=
    (chart.hosts[state.host] ?? Math.max(...Object.values(chart.hosts)));
  const rows = chart.edges.map(({ id, units, names, parts, analysis_count: count }) => [
    formatCover(units, chart, state),
    createButton(formatParts(parts), () => inspect({ edge: id }), {
      class: "link surface",
      "data-selects": `edge=${id}`,
    }),
    names.map((name) => [renderName(name), " "]),
    count,
    createButton("Add", () => addDaughter(id), {
      title: "Add as a daughter",
      "data-key": `add ${id}`,
      disabled: isFull ? "" : null,
    }),
  ]);
  const title = `${chart.match_count.toLocaleString("en")} of ${formatCount(chart.edge_count, "edge")}`;
  const table = createTable(
    [state.task === "parse" ? "Span" : "EPs", "Text", "Rule or entry", "Analyses", "Unify"],
    rows,
  );
  return createCard(
    [title, renderPager(chart, Number(state.page))],
    renderFilter(chart, state),
    createElement("div", { class: "edges" }, table),
  );
}

function renderUnifier(chart, state) {
  const slots = splitList(state.slots);
  const host = createElement(
    "select",
    {
      "aria-label": "Rule or root to unify",
      onchange: () => updateState({ host: host.value, unified: "" }),
    },
    createElement("option", { value: "" }, "Choose a rule or root"),
    Object.keys(chart.hosts)
      .filter((name) => chart.hosts[name] >= slots.length)
      .sort()
      .map((name) => createElement("option", {}, name)),
  );
  host.value = state.host;
  const setSlots = (ids) =>
    updateState({ slots: ids.slice(0, ids.findLastIndex(Boolean) + 1), unified: "" });
  const daughters = Array.from(
    { length: Math.max(slots.length, chart.hosts[state.host] ?? 0) },
    (_, index) => {
      if (!slots[index])
        return createElement("span", { class: "chip muted" }, `${index + 1}: empty`);
      const edge = chart.selected_edges[index];
      const text = `${index + 1}: ${edge ? formatParts(edge.parts) : "no longer in the chart"} ×`;
      return createButton(text, () => setSlots(slots.with(index, "")), {
        class: "chip",
        title: "Remove this daughter",
      });
    },
  );
  const isReady = state.host && slots.length > 0;
  const unify = createButton("Unify", () => updateState({ ...EMPTY_INSPECTOR, unified: 1 }), {
    class: "primary",
    disabled: isReady ? null : "",
  });
  const hint =
    slots.length === 0 &&
    createElement("span", { class: "muted" }, "Add edges as its daughters, left to right.");
  return createElement("div", { class: "card toolbar unifier" }, host, daughters, unify, hint);
}

export async function renderChart(state) {
  const chart = await listEdges(state);
  const isParse = state.task === "parse";
  return [
    chart.limit && createNotice("warning", `The chart is incomplete: ${chart.limit}`),
    createCard(
      isParse ? "Edges by span" : "Edges that cover these EPs",
      isParse && renderSpans(chart, state),
      renderUnitToggles(chart, state),
    ),
    renderUnifier(chart, state),
    renderEdges(chart, state),
  ];
}
