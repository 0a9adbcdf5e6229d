// Keeps someone's place in a form that is drawn again.
import { pathOf } from "../forms-tree.js";

// Gives a function that puts the focus and the caret back where they are now.
export function caretIn(form) {
  const active = document.activeElement;
  if (!form.contains(active)) return () => {};
  const { id, selectionStart, selectionEnd } = active;
  const path = active.closest(".setting") && pathOf(active.closest("[data-step]"));
  const code = active.closest(".ace_editor");
  const cursor = code && ace.edit(code).getCursorPosition();
  return () => {
    if (!path) return document.getElementById(id)?.focus();
    form.querySelector(".settings-form")?.dispatchEvent(new CustomEvent("settings:open", { detail: { path } }));
    const now = document.activeElement;
    if (cursor && now.closest(".ace_editor")) ace.edit(now.closest(".ace_editor")).moveCursorToPosition(cursor);
    else if (typeof selectionStart === "number" && typeof now.selectionStart === "number") now.setSelectionRange(selectionStart, selectionEnd);
  };
}
