// What a reload of the grammar changed in the results of the current input.

import { createElement, createNotice, formatCount, formatLocation } from "./dom.js";

const MAX_LISTED_CHANGES = 10;

/** Map the identity of each result to its description. A reading is its derivation and its MRS. */
function indexResults({ results }) {
  return new Map(
    results.map(({ surface, signature, mrs }) =>
      surface === undefined ? [signature + mrs, signature] : [surface, surface],
    ),
  );
}

function compareResults(before, after) {
  const [old, current] = [before, after].map(indexResults);
  const subtract = (left, right) =>
    [...left].filter(([key]) => !right.has(key)).map(([, text]) => text);
  const [removed, added] = [subtract(old, current), subtract(current, old)];
  const changes = [
    ...added.map((text) => (removed.includes(text) ? ["MRS changed", text] : ["Added", text])),
    ...removed.filter((text) => !added.includes(text)).map((text) => ["Removed", text]),
  ];
  if (!changes.length) return " The results are unchanged.";
  const items = changes.map(([kind, text]) =>
    createElement(
      "li",
      {},
      createElement("strong", {}, `${kind}: `),
      createElement("code", {}, text),
    ),
  );
  const omittedCount = changes.length - MAX_LISTED_CHANGES;
  return [
    ` ${formatCount(before.readings, "result")} before, ${after.readings} now.`,
    createElement(
      "ul",
      {},
      items.slice(0, MAX_LISTED_CHANGES),
      omittedCount > 0 && createElement("li", {}, `${omittedCount} more`),
    ),
  ];
}

/** `before` and `after` are responses of `list_results`, or null if there is none. */
export function renderChanges(changedFiles, before, after) {
  const files = changedFiles.map((file) => formatLocation({ file })).join(", ");
  return createNotice(
    "info",
    `Reloaded after a change to ${files}.`,
    before && after && compareResults(before, after),
  );
}

/** A warning that has only moved to another line is not new. */
export function renderNewWarnings(before, after) {
  const identify = (warning) => warning.replace(/:\d+/g, "");
  const known = new Set(before.map(identify));
  return after
    .filter((warning) => !known.has(identify(warning)))
    .slice(0, MAX_LISTED_CHANGES)
    .map((warning) => createNotice("warning", createElement("pre", {}, warning)));
}
