// On a phone, a table that is too wide or cramped shows each row as a list of headings and values. One with data-grid keeps its
// columns. Whatever still scrolls can be reached, and so scrolled, by keyboard.
{
  const phone = matchMedia("(max-width: 767px)");
  const ROOM_FOR_LONG_TEXT = 140;

  const shownText = (cell) => {
    const copy = cell.cloneNode(true);
    copy.querySelectorAll(".visually-hidden, [aria-hidden]").forEach((part) => part.remove());
    return copy.textContent.trim();
  };

  const isCramped = (table) =>
    table.offsetWidth > table.parentElement.clientWidth ||
    [...table.querySelectorAll("td")].some((cell) => cell.offsetWidth && cell.offsetWidth < ROOM_FOR_LONG_TEXT && cell.textContent.replace(/\s+/g, "").length > 20);

  const unfold = (table) => {
    table.classList.remove("unfolded");
    if (!phone.matches || table.closest("[data-grid], .stacked") || !isCramped(table)) return;
    const heads = table.querySelectorAll(":scope > thead:not(.visually-hidden) > tr:first-child > *");
    const headings = [...heads].flatMap((cell) => Array(cell.colSpan).fill(shownText(cell)));
    for (const row of table.querySelectorAll(":scope > :not(thead) > tr")) {
      let column = 0;
      for (const cell of row.cells) {
        const isTitle = column === 0 && cell.matches(":not(.number):is(th, :has(a))");
        const isBlank = !cell.textContent.trim() && !cell.childElementCount;
        if (cell.colSpan === 1 && headings[column] && !isTitle && !isBlank) cell.dataset.heading = headings[column];
        column += cell.colSpan;
      }
    }
    table.classList.add("unfolded");
  };

  const makeReachable = (frame) => {
    if (frame.scrollWidth <= frame.clientWidth && frame.scrollHeight <= frame.clientHeight) return;
    if (frame.hasAttribute("tabindex")) return;
    frame.tabIndex = 0;
    frame.role = "group";
    frame.ariaLabel = frame.closest(".card")?.querySelector("h2, h3")?.textContent.trim() ?? "Table";
  };

  const fit = (table) => {
    unfold(table);
    const frame = table.closest(".table-responsive");
    if (frame) makeReachable(frame);
  };

  // Fitting changes a table's height, so only a new width is a reason to fit it again.
  const widths = new WeakMap();
  const watcher = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      if (!target.isConnected) watcher.unobserve(target);
      if (widths.get(target) === contentRect.width) continue;
      widths.set(target, contentRect.width);
      requestAnimationFrame(() => target.querySelectorAll(":scope > table").forEach(fit));
    }
  });

  const watch = () => {
    for (const table of document.querySelectorAll("table.table")) {
      fit(table);
      watcher.observe(table.parentElement);
    }
  };
  watch();
  document.addEventListener("htmx:afterSettle", watch);
}
