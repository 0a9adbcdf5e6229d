// Gives the page the theme that was chosen in this browser, or else the system's. It is not deferred, so it runs
// before anything is drawn.
{
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const show = (theme) => (document.documentElement.dataset.bsTheme = theme);
  let choice = "system";

  const apply = () => {
    show(choice !== "system" ? choice : systemIsDark.matches ? "dark" : "light");
    for (const button of document.querySelectorAll("[data-theme]")) {
      button.setAttribute("aria-pressed", button.dataset.theme === choice);
    }
  };

  const update = (chosen) => {
    try {
      if (chosen) localStorage.setItem("theme", chosen);
      choice = ["light", "dark"].find((theme) => theme === localStorage.getItem("theme")) ?? "system";
    } catch {
      // The browser lets this site store nothing, so a choice lasts as long as the page.
      choice = chosen ?? choice;
    }
    apply();
  };

  update();
  for (const type of ["DOMContentLoaded", "storage", "pageshow"]) window.addEventListener(type, () => update());
  systemIsDark.addEventListener("change", apply);
  window.addEventListener("beforeprint", () => show("light"));
  window.addEventListener("afterprint", apply);
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-theme]");
    if (button) update(button.dataset.theme);
  });
}
