// Walks through the tabs of a campaign's form, and proposes an id that follows from the name.
const form = document.getElementById("steps");
const tabs = [...form.querySelectorAll(".settings-tabs [role=tab]")];
const [back, next, save] = ["step-back", "step-on", "save"].map((id) => document.getElementById(id));
const isNew = "new" in form.dataset;
const place = () => tabs.findIndex((tab) => tab.ariaSelected === "true");

function showButtons() {
  const isLast = place() === tabs.length - 1;
  back.hidden = place() === 0;
  next.hidden = isLast;
  for (const [button, leads] of [[next, isNew], [save, isLast || !isNew]]) {
    button.classList.toggle("btn-primary", leads);
    button.classList.toggle("btn-outline-secondary", !leads);
  }
}

function step(by) {
  const tab = tabs[place() + by];
  tab.click();
  tab.focus();
}

back.addEventListener("click", () => step(-1));
next.addEventListener("click", () => step(1));
new MutationObserver(showButtons).observe(tabs[0].parentElement, { subtree: true, attributeFilter: ["aria-selected"] });
showButtons();

const [id, name] = ["id", "name"].map((setting) => form.elements[`settings-${setting}`]);
let proposed = "";

function proposeId() {
  if (id.disabled || id.value !== proposed) return;
  const words = name.value.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z0-9]+/g) ?? [];
  id.value = proposed = words.join("-").slice(0, 64);
}

name.addEventListener("input", proposeId);
proposeId(); // The name may have been typed before this script arrived.
if (isNew) name.focus();
