// What the parts of a generated form share: paths, focus and events.

export function announce(element, type, detail) {
  element.dispatchEvent(new CustomEvent(type, { bubbles: true, detail }));
}

export function pathOf(element) {
  const path = [];
  for (let node = element.closest("[data-step]"); node; node = node.parentElement.closest("[data-step]")) {
    const row = node.parentElement;
    if (row.matches("[data-paired] > .list-items > .list-row")) {
      const name = row.querySelector("[data-control]");
      path.unshift(name.value, ...(node.contains(name) ? ["[key]"] : []));
    } else {
      path.unshift(JSON.parse(node.dataset.step));
    }
  }
  return path;
}

export function updatePaths(root) {
  for (const control of root.querySelectorAll("[data-path]")) control.dataset.path = JSON.stringify(pathOf(control));
}

export function focusFirst(root) {
  const visible = (selector) => [...root.querySelectorAll(selector)].find((element) => element.checkVisibility());
  const target = visible(":is(input, select, textarea):enabled, [role=option][tabindex='0']") ?? visible("button");
  target?.focus();
  return target;
}

// Moves the focus among siblings for the arrow keys, Home and End, and gives the one that has it now.
export function roam(event, current, back, forward) {
  const next = {
    [back]: current.previousElementSibling,
    [forward]: current.nextElementSibling,
    Home: current.parentElement.firstElementChild,
    End: current.parentElement.lastElementChild,
  }[event.key];
  if (next !== undefined) event.preventDefault();
  next?.focus();
  return next;
}
