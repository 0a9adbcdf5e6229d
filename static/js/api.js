const apiBrowser = document.getElementById("api-browser");

// Swagger UI has dark styles of its own, under this class.
const root = document.documentElement;
const followTheme = () => root.classList.toggle("dark-mode", root.dataset.bsTheme === "dark");
new MutationObserver(followTheme).observe(root, { attributeFilter: ["data-bs-theme"] });
followTheme();

SwaggerUIBundle({
  domNode: apiBrowser,
  url: apiBrowser.dataset.schema,
  deepLinking: true,
  validatorUrl: null,
  // With 150 rows or more, it draws only those on the screen, which a search or a screen reader would not get past.
  docExpansion: "none",
  defaultModelsExpandDepth: 0,
  syntaxHighlight: false,
  // Its own is a link inside the button that opens an operation, which a screen reader cannot tell apart.
  plugins: [({ React }) => ({ components: { DeepLink: ({ text }) => React.createElement("span", null, text) } })],
  requestInterceptor(request) {
    if (request.method && request.method !== "GET") request.headers["X-CSRFToken"] = apiBrowser.dataset.csrf;
    return request;
  },
});

// Swagger UI leaves a parameter's field without a name, and a long answer out of the keyboard's reach.
new MutationObserver(() => {
  for (const field of apiBrowser.querySelectorAll("[data-param-name] :is(input, select):not([aria-label])")) {
    field.ariaLabel = field.closest("[data-param-name]").dataset.paramName;
  }
  for (const text of apiBrowser.querySelectorAll("pre.microlight:not([tabindex])")) text.tabIndex = 0;
}).observe(apiBrowser, { childList: true, subtree: true });
