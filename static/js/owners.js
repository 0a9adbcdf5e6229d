// A box with data-tick-all ticks every account of its form.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  for (const box of target.form.querySelectorAll("input[type=checkbox][name=account]")) box.checked = target.checked;
});
