// Keyboard use. A group marked `data-arrows` has one tab stop, and arrow keys move within it.

const ITEMS = "button:enabled, [role=button]";

export function setTabStops(root) {
  for (const group of root.querySelectorAll("[data-arrows]")) {
    const items = [...group.querySelectorAll(ITEMS)];
    const tabStop = items.find((item) => item === document.activeElement) ?? items[0];
    for (const item of items) item.setAttribute("tabindex", item === tabStop ? 0 : -1);
  }
}

/** Return the nearest of `items` above (`direction` -1) or below (1) `origin`. */
function findVerticalNeighbour(origin, items, direction) {
  const from = origin.getBoundingClientRect();
  let nearest = null;
  let minDistance = Infinity;
  for (const item of items) {
    const to = item.getBoundingClientRect();
    const rise = (to.top - from.top) * direction;
    const distance = 8 * rise + Math.abs(to.left + to.right - from.left - from.right) / 2;
    if (rise > from.height / 2 && distance < minDistance) [nearest, minDistance] = [item, distance];
  }
  return nearest;
}

function moveFocus(event, group) {
  const items = [...group.querySelectorAll(ITEMS)];
  const index = items.indexOf(event.target);
  const target = {
    ArrowLeft: () => items[index - 1],
    ArrowRight: () => items[index + 1],
    ArrowUp: () => findVerticalNeighbour(event.target, items, -1),
    ArrowDown: () => findVerticalNeighbour(event.target, items, 1),
    Home: () => items[0],
    End: () => items.at(-1),
  }[event.key]?.();
  if (!target) return;
  event.preventDefault();
  target.focus();
  setTabStops(group.parentNode);
}

export function handleKey(event) {
  const { target, key } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || target.matches("input, textarea, select"))
    return;
  if (target.matches("[role=button]") && (key === "Enter" || key === " ")) {
    event.preventDefault();
    target.dispatchEvent(new MouseEvent("click"));
  } else if (key === "/") {
    event.preventDefault();
    document.querySelector("textarea[name=input]").focus();
  } else if (key === "i") {
    document.querySelector("#inspector").focus();
  } else if (target.closest("[data-arrows]")) {
    moveFocus(event, target.closest("[data-arrows]"));
  }
}
