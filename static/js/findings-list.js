// The ticks of a list of findings: how many they stand for, "All", and Shift for a range.
{
  const form = document.getElementById("choice");
  const all = form?.elements.all;
  if (all) {
    const ticks = [...form.querySelectorAll("tbody [type=checkbox]")];
    let last;

    const count = () => {
      const chosen = (all.checked ? [all] : ticks.filter((tick) => tick.checked)).reduce((sum, tick) => sum + Number(tick.dataset.count), 0);
      all.indeterminate = chosen > 0 && !all.checked;
      document.getElementById("chosen").value = chosen ? `${chosen.toLocaleString("en")} chosen` : "Tick findings to act on them";
      for (const button of form.querySelectorAll("[formaction]")) button.disabled = !chosen;
    };

    all.addEventListener("change", () => {
      for (const tick of ticks) tick.checked = all.checked;
      count();
    });
    ticks.forEach((tick, place) =>
      tick.addEventListener("click", ({ shiftKey }) => {
        const range = shiftKey && last !== undefined ? ticks.slice(Math.min(last, place), Math.max(last, place) + 1) : [];
        for (const other of range) other.checked = tick.checked;
        last = place;
        all.checked = false;
        count();
      }),
    );
    // The browser puts the ticks back when one returns to the page.
    window.addEventListener("pageshow", count);
    count();
  }
}
