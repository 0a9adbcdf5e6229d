// An example fills the box of times, to be changed from there.
document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-times]")) return;
  const box = document.getElementById("id_cron");
  box.value = target.dataset.times;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
});
