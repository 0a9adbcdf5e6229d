// The palette: its search, its arrow keys and its drags. The event "add" asks for an entry.
import { byId } from "./dom.js";
import { emit } from "./draft.js";

const [search, palette] = [byId("palette-search"), byId("palette")];
const entries = [...palette.querySelectorAll("[data-entry]")];
const shown = () => entries.filter((entry) => !entry.hidden);

// Names are searched first, so that Enter takes the entry that was meant. Descriptions are searched if no name fits.
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  const having = (text) => entries.filter((entry) => words.every((word) => text(entry).toLowerCase().includes(word)));
  const named = having((entry) => entry.textContent);
  const found = named.length ? named : having((entry) => `${entry.textContent} ${entry.dataset.entry} ${entry.title}`);
  for (const entry of entries) entry.hidden = !found.includes(entry);
  byId("palette-empty").hidden = found.length > 0;
}

function add(entry) {
  emit("add", { ...entry.dataset });
  search.value = "";
  filter();
}

search.addEventListener("input", filter);
palette.addEventListener("click", ({ target }) => target.closest("[data-entry]") && add(target.closest("[data-entry]")));
palette.addEventListener("dragstart", ({ target, dataTransfer }) => dataTransfer.setData("text/x-entry", JSON.stringify({ ...target.dataset })));
palette.parentElement.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [search, ...shown()];
  if (step) stops[stops.indexOf(event.target) + step]?.focus();
  else if (event.key === "Enter" && event.target === search && search.value && stops[1]) {
    add(shown().find((entry) => entry.textContent.toLowerCase() === search.value.trim().toLowerCase()) ?? stops[1]);
  } else return;
  event.preventDefault();
});
