// Gives the page the theme that was chosen in this browser, or else the system's. It is not deferred, so it runs
// before anything is drawn.
{
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const show = (theme) => (document.documentElement.dataset.bsTheme = theme);

  const remembered = () => {
    try {
      return localStorage.getItem("theme");
    } catch {
      return null; // The browser lets this site store nothing.
    }
  };

  const apply = () => {
    const choice = ["light", "dark"].find((theme) => theme === remembered()) ?? "system";
    show(choice !== "system" ? choice : systemIsDark.matches ? "dark" : "light");
    for (const button of document.querySelectorAll("[data-theme]")) {
      button.setAttribute("aria-pressed", button.dataset.theme === choice);
    }
  };

  apply();
  systemIsDark.addEventListener("change", apply);
  for (const type of ["DOMContentLoaded", "storage", "pageshow", "afterprint"]) window.addEventListener(type, apply);
  window.addEventListener("beforeprint", () => show("light"));
  document.addEventListener("click", ({ target }) => {
    const choice = target.closest("[data-theme]")?.dataset.theme;
    if (!choice) return;
    localStorage.setItem("theme", choice);
    apply();
  });
}
