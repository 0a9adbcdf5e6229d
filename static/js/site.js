// A form or a submit button with data-confirm asks first.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

// A control with data-submit sends its form when it changes.
document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});

// A file input with data-max-bytes refuses a larger choice before it is sent.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("input[data-max-bytes]")) return;
  const limit = Number(target.dataset.maxBytes);
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  const megabytes = (limit / 2 ** 20).toLocaleString("en");
  target.setCustomValidity(size > limit ? `This is over the limit of ${megabytes} MB for an upload.` : "");
  target.reportValidity();
});

// A form that waited for the sign-in goes on by itself.
document.querySelector("form[data-send-at-once]")?.requestSubmit();

// A link with data-back goes back in the history, where the browser has the form as it was filled in.
document.addEventListener("click", (event) => {
  if (!event.target.closest("a[data-back]") || document.referrer !== event.target.closest("a").href) return;
  event.preventDefault();
  history.back();
});

// Signing in again, in any tab, changes the token against forgery.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  if (token) detail.headers["X-CSRFToken"] = token;
  delete detail.parameters.csrfmiddlewaretoken;
});

let typed = false;
document.addEventListener("input", () => (typed = true));

// Once the session has ended, a part of the page would be replaced by the sign-in page. A reload loses what was typed.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const signedOut = new URL(detail.xhr.responseURL).pathname === "/sign-in/";
  document.getElementById("signed-out").hidden = !signedOut && detail.xhr.status !== 403;
  if (!signedOut) return;
  detail.shouldSwap = false;
  if (!typed && detail.requestConfig.verb === "get") location.reload();
});

// htmx says nothing when a request fails, so the page would seem to be up to date.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status) document.getElementById("site-trouble").hidden = detail.xhr.status < 500;
});
document.addEventListener("htmx:sendError", () => {
  document.getElementById("site-trouble").hidden = false;
});

// A menu that closes with the focus inside it would leave the keyboard at the top of the page.
document.addEventListener("hide.bs.dropdown", ({ target }) => {
  if (target.parentElement.querySelector(".dropdown-menu")?.contains(document.activeElement)) target.focus();
});
