// Runs inside a page, beside axe-core. Each probe gives a list of faults in words.
window.probes = (() => {
  const named = (element) => element.cloneNode(false).outerHTML.replace(/<\/\w+>$/, "").slice(0, 140);
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility({ visibilityProperty: true }));
  const frame = () => new Promise(requestAnimationFrame);
  const onePerKind = (elements) => [...new Map(elements.map((element) => [`${element.tagName} ${element.type} ${element.classList}`, element])).values()];

  // A colour must not be judged on its way to the next.
  const still = new CSSStyleSheet();
  still.replaceSync("*, ::before, ::after { transition: none !important; scroll-behavior: auto !important; }");
  document.adoptedStyleSheets.push(still);

  const probes = {
    // Lets the page answer a new theme or width.
    async settle() {
      for (let frames = 0; frames < 3; frames++) await frame();
    },

    async axe(rules, within = document) {
      const options = { resultTypes: ["violations"], preload: false };
      const { violations } = await axe.run(within, rules ? { ...options, runOnly: rules } : options);
      return violations.flatMap(({ id, nodes }) =>
        nodes
          .filter(({ impact }) => ["serious", "critical"].includes(impact))
          .slice(0, 3)
          .map(({ html, any, all, none }) => `${id}: ${html.slice(0, 140)} ${[...any, ...all, ...none][0]?.message ?? ""}`),
      );
    },

    // axe-core is content with dark text on a white card in the dark theme, and does not judge the text of a drawing or of Ace.
    glare() {
      const brightness = (colour) => {
        const [red, green, blue, alpha = 1] = colour.match(/^rgba?\((.*)\)$/)?.[1].split(",").map(Number) ?? [0, 0, 0];
        return (alpha * (red + green + blue)) / 3;
      };
      const glares = (element) => {
        const style = getComputedStyle(element);
        if (element.matches(".ace_line span")) return brightness(style.color) < 100;
        if (element instanceof SVGTextElement) return style.fill.startsWith("rgb") && brightness(style.fill) < 100 && element.getBBox().width > 50;
        const { width, height } = element.getBoundingClientRect();
        return width * height > 600 && brightness(element instanceof SVGGeometryElement ? style.fill : style.backgroundColor) > 225;
      };
      return onePerKind(shown("body, body *").filter(glares)).map((element) => `keeps its light colours: ${named(element)}`);
    },

    sideways() {
      const edge = document.documentElement.clientWidth;
      const sticksOut = (element) => {
        const { left, right } = element.getBoundingClientRect();
        return right > edge + 0.5 || left < -0.5;
      };
      const scrolls = (element) => element.scrollWidth > element.clientWidth + 1;
      const faults = [
        ...shown(".dropdown-menu, dialog").filter(sticksOut).map((element) => `leaves the screen: ${named(element)}`),
        ...shown("dialog, .table-responsive:not([data-grid])").filter(scrolls).map((element) => `scrolls sideways: ${named(element.firstElementChild)}`),
      ];
      if (document.documentElement.scrollWidth <= edge) return faults;
      const causes = shown("body :not(.skip-link)").filter((element) => sticksOut(element) && !sticksOut(element.parentElement));
      return [...faults, `scrolls sideways by ${document.documentElement.scrollWidth - edge} px: ${causes.slice(0, 3).map(named).join(" ")}`];
    },

    // Opens one of each kind of menu, and each dialog that has its content, for as long as `probe` takes.
    async inPopups(probe) {
      const faults = [];
      if (document.querySelector("dialog[open]")) return faults;
      const toggles = shown("main [data-bs-toggle=dropdown]");
      for (const toggle of new Map(toggles.map((toggle) => [toggle.textContent, toggle])).values()) {
        const menu = bootstrap.Dropdown.getOrCreateInstance(toggle);
        toggle.scrollIntoView({ block: "center" });
        menu.show();
        await probes.settle();
        faults.push(...(await probe(toggle.parentElement)));
        menu.hide();
      }
      for (const dialog of document.querySelectorAll("dialog:has(input, dl)")) {
        dialog.showModal();
        faults.push(...(await probe(dialog)));
        dialog.close();
      }
      return faults;
    },

    // The last input must have been a key, or the browser shows no focus.
    keyboard() {
      const look = (element) =>
        [element, element.nextElementSibling, ...element.children].filter(Boolean).map((part) => {
          const { outline, outlineStyle, outlineWidth, boxShadow, backgroundColor, stroke, filter } = getComputedStyle(part);
          return [outlineStyle !== "none" && outlineWidth !== "0px" && outline, boxShadow, backgroundColor, stroke, filter];
        }).join();
      const hidesFocus = (element) => {
        document.activeElement.blur();
        const before = look(element);
        element.focus({ preventScroll: true });
        return document.activeElement === element && look(element) === before;
      };
      const controls = shown("a[href], button, input, select, textarea, summary, [tabindex]").filter((element) => element.tabIndex >= 0);
      const clickable = shown("[data-bs-toggle], :is([hx-get], [hx-post]):not(form, [hx-trigger])");
      return [
        ...onePerKind(controls).filter(hidesFocus).map((element) => `shows no focus: ${named(element)}`),
        ...clickable.filter((element) => !element.matches("a[href], button, input, select, [tabindex]")).map((element) => `only for the mouse: ${named(element)}`),
      ];
    },
  };
  return probes;
})();
