// Small helpers for the page. Text always goes in as text.

export const byId = (id) => document.getElementById(id);

// make("td.number", { title }, "text", child): a tag with its classes, its properties and its content.
export function make(description, properties = {}, ...content) {
  const [tag, ...classes] = description.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...content.flat().filter((part) => part || part === 0));
  return element;
}

export const icon = (name, ...classes) => make(["i", "bi", `bi-${name}`, ...classes].join("."), { ariaHidden: "true" });
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
// What the browser keeps is apart for each line, and for each person who signs in there.
export const storageKey = (name) => `editor-${name} ${byId("main").dataset.user} ${location.pathname}`;
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function notify(level, ...content) {
  const close = make("button.btn-close", { type: "button", ariaLabel: "Close", onclick: () => notice.remove() });
  const notice = make(`div.alert.alert-${level}.alert-dismissible.shadow-sm`, {}, make("span.keep-lines", {}, ...content), close);
  byId("notices").replaceChildren(notice);
  if (level !== "danger") setTimeout(() => notice.matches(":hover, :focus-within") || notice.remove(), 10_000);
  return notice;
}

// Gives the value of the button that closed the dialog.
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

// Wraps work so that it never overlaps itself, and runs once more, with the last arguments, if it was asked for meanwhile.
export function latest(work) {
  let next = null;
  let running = false;
  return async (...given) => {
    next = given;
    if (running) return;
    running = true;
    try {
      while (next) {
        const current = next;
        next = null;
        await work(...current);
      }
    } finally {
      running = false;
    }
  };
}
