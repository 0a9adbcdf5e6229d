// Gives each setting that can be picked from the server's own list a button, which opens that list.
const dialog = document.getElementById("choices-dialog");
const list = document.getElementById("choices");
const picked = JSON.parse(document.getElementById("picked-settings").textContent);
const settingOf = (control) => JSON.parse(control.dataset.path).findLast((step) => typeof step === "string");
let control;

function addButtons(root) {
  for (const each of root.querySelectorAll("[data-control][data-path]")) {
    if (!Object.hasOwn(picked, settingOf(each)) || each.parentElement.querySelector(".choose")) continue;
    const button = Object.assign(document.createElement("button"), {
      type: "button",
      className: "choose btn btn-sm btn-outline-secondary mt-1",
      textContent: `${picked[settingOf(each)]}…`,
    });
    button.addEventListener("click", () => open(each));
    each.after(button);
  }
}

function open(chosen) {
  control = chosen;
  dialog.querySelector("h2").textContent = picked[settingOf(control)];
  list.textContent = "Asking the server…";
  dialog.showModal();
  htmx.ajax("POST", location.pathname, { source: control.form, target: list, values: { choose: control.dataset.path } });
}

function fill(field, value) {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

list.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  fill(control, target.value);
  for (const other of control.closest(".list-item, .settings-form").querySelectorAll("[data-control][data-path]")) {
    const beside = target.getAttribute(`data-beside-${settingOf(other)}`);
    if (beside && !other.value) fill(other, beside);
  }
  dialog.close();
  control.focus();
});

list.addEventListener("input", ({ target }) => {
  for (const button of list.querySelectorAll("button")) {
    button.hidden = !button.textContent.toLowerCase().includes(target.value.trim().toLowerCase());
  }
});

// A late answer must not fill the list of another setting.
dialog.addEventListener("close", () => htmx.trigger(control.form, "htmx:abort"));
document.addEventListener("settings:added", ({ target }) => addButtons(target));
addButtons(document);
