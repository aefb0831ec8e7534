// The findings of `explain`, linked to the chart and to definitions.

import { createButton, createCard, createElement, createNotice } from "./dom.js";
import { renderClashes, renderName, renderReference } from "./links.js";
import { buildSource, callOperation } from "./requests.js";
import { EMPTY_FILTER, EMPTY_SELECTION, updateState } from "./state.js";

function renderChartLink(text, filter) {
  return createButton(text, () => updateState({ view: "chart", ...EMPTY_FILTER, ...filter }), {
    class: "chip",
  });
}

function renderFinding(finding, index, findings) {
  const isAlternative = finding.alternative > findings[index - 1]?.alternative;
  const links = [
    finding.sign && [
      renderReference(finding.sign),
      renderChartLink("Its edges", { rule: finding.sign.name }),
    ],
    finding.definitions?.map(renderName),
    finding.units?.map(([index, text]) => renderChartLink(`Edges with ${text}`, { units: index })),
  ];
  return createElement(
    "div",
    { class: "finding" },
    createElement(
      "p",
      {},
      isAlternative && createElement("strong", {}, "Or "),
      createElement("span", { class: "badge" }, finding.stage),
      " ",
      finding.message,
    ),
    createElement("div", { class: "chips" }, links),
    renderClashes(finding.clashes ?? []),
  );
}

function renderConstituent({ text, start, end }) {
  const units = Array.from({ length: end - start }, (_, offset) => start + offset);
  return renderChartLink(text, { units, exact: 1 });
}

function renderFix({ edits, mrs, text }) {
  const apply = createButton("Apply", () =>
    updateState({ ...EMPTY_SELECTION, mrs, view: "results" }),
  );
  return createNotice("success", `Fix: ${edits.join("; ")}. That generates “${text}” `, apply);
}

function renderList(heading, items) {
  if (!items?.length) return null;
  return [
    createElement("h3", {}, heading),
    createElement(
      "ul",
      {},
      items.map((item) => createElement("li", {}, item)),
    ),
  ];
}

export async function renderExplanation(state) {
  const explanation = await callOperation("explain_input", { source: buildSource(state) });
  const { findings, constituents, fix, near_misses: nearMisses, differences } = explanation;
  const success = explanation.text
    ? `The plain chart generates “${explanation.text}”`
    : "The sentence parses.";
  return createCard(
    "Explanation",
    explanation.status === "ok" && createNotice("success", success),
    fix && renderFix(fix),
    findings.map(renderFinding),
    constituents?.length > 0 && [
      createElement("h3", {}, "Largest constituents"),
      createElement("div", { class: "chips" }, constituents.map(renderConstituent)),
    ],
    renderList(
      "Near misses",
      nearMisses?.map(
        ({ text, unsaid }) => `“${text}” does not realise: ${unsaid.join("; ") || "nothing"}`,
      ),
    ),
    renderList(
      "Differences between the readings",
      differences?.map(
        ({ description, readings }) => `Only in ${readings.join(", ")}: ${description}`,
      ),
    ),
  );
}
