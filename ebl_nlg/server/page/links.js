// Links to definitions, and the clashes that cite them.

import { createButton, createElement, formatLocation } from "./dom.js";
import { inspect } from "./state.js";

const MAX_ORIGINS = 4;

export function renderName(name) {
  return createButton(name, () => inspect({ name }), { class: "link name" });
}

export function renderLocation(location) {
  return createElement("small", { class: "muted", title: location.file }, formatLocation(location));
}

export function renderReference(reference) {
  return [renderName(reference.name), " ", renderLocation(reference)];
}

function renderOrigin({ definition, selected_by: selector, sign, coreferences }) {
  const users = new Map(
    [definition, selector ?? definition, sign].map((user) => [user.name, user]),
  );
  const chain = [...users.values()].map((user, index) => [
    index > 0 && " in ",
    renderReference(user),
  ]);
  const route = coreferences.map((other) => createElement("div", {}, renderReference(other)));
  const summary = createElement("summary", {}, "Coreferences");
  return createElement(
    "li",
    {},
    chain,
    route.length > 0 && createElement("details", {}, summary, route),
  );
}

function renderClashingValue(heading, { value, origins }) {
  const items = origins.map(renderOrigin);
  const [nearest, others] = [items.slice(0, MAX_ORIGINS), items.slice(MAX_ORIGINS)];
  return createElement(
    "div",
    {},
    createElement("small", { class: "muted" }, heading),
    createElement("div", { class: "value" }, value.startsWith('"') ? value : renderName(value)),
    createElement("ul", {}, nearest),
    others.length > 0 &&
      createElement(
        "details",
        {},
        createElement("summary", {}, `${others.length} more`),
        createElement("ul", {}, others),
      ),
  );
}

/** `edgeIds` has the chart edge of each daughter, if there are edges. A path then links to it. */
export function renderClashes(clashes, edgeIds = []) {
  return clashes.map(({ daughter_index: index, path, expected, actual, properties }) => {
    const [edge, text] = [edgeIds[index], path || "the top node"];
    const link = edge ? createButton(text, () => inspect({ edge, path }), { class: "link" }) : text;
    const badges = properties.map((property) => [
      " ",
      createElement(
        "span",
        { class: "badge" },
        `${property.name}: ${property.expected} against ${property.actual}`,
      ),
    ]);
    return createElement(
      "div",
      { class: "clash" },
      createElement("h3", {}, `Daughter ${index + 1} at `, createElement("code", {}, link), badges),
      renderClashingValue("Expected", expected),
      renderClashingValue("The daughter has", actual),
    );
  });
}
