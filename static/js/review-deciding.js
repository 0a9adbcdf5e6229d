// Saves each answer as it is given. Without this script, the same forms post and load the page again.
// Only the server's reply shows an answer as saved: it sends the parts of the page that have changed.
{
  const PATIENCE_MS = 20_000;
  const NO_REPLY = "We could not reach the server. Check your connection, and choose again.";
  const announce = (text) => (document.getElementById("announcement").textContent = text);
  let queue = Promise.resolve();
  const waiting = new Map(); // By an answer's id, how many of its clicks are under way.

  class Refusal extends Error {}

  const ask = async (address, options = {}) => {
    const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
    const headers = { Accept: "application/json", "X-CSRFToken": token };
    const response = await fetch(address, { ...options, headers, signal: AbortSignal.timeout(PATIENCE_MS) });
    const reply = await response.json().catch(() => ({}));
    if (response.ok && reply.parts) return reply;
    throw new Refusal(reply.refusal ?? "Something went wrong on our side. Reload the page, and try again.");
  };
  const explain = (error) => (error instanceof Refusal ? error.message : NO_REPLY);

  const showUnsaved = () => {
    const failed = document.querySelectorAll('[data-saving="failed"]');
    const warning = document.getElementById("unsaved");
    if (!warning) return;
    warning.hidden = !failed.length;
    if (failed.length) {
      warning.firstElementChild.textContent = `${failed.length} ${failed.length > 1 ? "answers are" : "answer is"} not saved`;
      warning.firstElementChild.href = `#${failed[0].id}`;
    }
    document.getElementById("end")?.toggleAttribute("hidden", failed.length > 0);
  };

  const mark = (id, state, text) => {
    const answer = document.getElementById(id);
    if (!answer) return;
    answer.dataset.saving = state;
    answer.querySelector(".review-saved").textContent = text;
  };

  // A part whose own click is under way, or has failed, must go on saying so. A note that is being typed stays.
  const replaceParts = (markup, savedId) => {
    const focused = document.activeElement;
    const parts = Object.assign(document.createElement("template"), { innerHTML: markup }).content;
    for (const part of [...parts.children]) {
      const old = document.getElementById(part.id);
      if (!old || waiting.get(part.id) || (old.dataset.saving && part.id !== savedId)) continue;
      if (part.id !== savedId && part.dataset.state && part.dataset.state === old.dataset.state) continue;
      const [typed, note] = [old, part].map((each) => each.matches(".review-answer") && each.querySelector("textarea"));
      if (typed && note && typed.value !== typed.defaultValue && typed.value.trim() !== note.value) {
        note.value = typed.value;
        note.closest("details").open = true;
      }
      const hadFocus = old.contains(focused);
      old.replaceWith(part);
      if (!hadFocus) continue;
      document.getElementById(focused.id)?.focus({ preventScroll: true });
      if (!part.contains(document.activeElement)) (part.querySelector("summary") ?? part.querySelector("button, a"))?.focus({ preventScroll: true });
    }
  };

  // Parts grow and shrink as they change. The buttons stay under the finger, so that the next tap hits what it aims at.
  const keepingInPlace = (id, change) => {
    const top = () => document.getElementById(`${id}-form`)?.getBoundingClientRect().top;
    const before = top();
    change();
    const moved = top() - before;
    if (moved && before > 0 && before < innerHeight) scrollBy({ top: moved, behavior: "instant" });
  };

  // An answer can change what others on the same account say, and one on a group all of its rows.
  const touchedBy = (answer) => {
    const { account } = answer.dataset;
    const own = account ? [] : answer.parentElement.querySelectorAll(".review-row");
    const others = [...document.querySelectorAll(".review-answer")];
    return new Set([...own, ...others.filter((other) => !account || [undefined, account].includes(other.dataset.account))]);
  };

  const save = async (id, address, body) => {
    try {
      const reply = await ask(address, { method: "POST", body }).finally(() => waiting.set(id, waiting.get(id) - 1));
      keepingInPlace(id, () => replaceParts(reply.parts, id));
      announce(reply.announcement);
    } catch (error) {
      if (!waiting.get(id)) mark(id, "failed", `Not saved. ${explain(error)}`);
      announce(`Not saved. ${explain(error)}`);
    }
    showUnsaved();
  };

  document.addEventListener("submit", (event) => {
    const form = event.target;
    const answer = form.closest(".review-answer");
    if (!answer) return;
    event.preventDefault();
    if (event.submitter?.dataset.ask && !confirm(event.submitter.dataset.ask)) return;
    const body = new URLSearchParams(new FormData(form, event.submitter));
    body.delete("csrfmiddlewaretoken");
    for (const other of touchedBy(answer)) body.append("shown", other.id);
    waiting.set(answer.id, (waiting.get(answer.id) ?? 0) + 1);
    mark(answer.id, "under-way", "Saving…");
    // One at a time, so that the last click is the one that counts.
    queue = queue.then(() => save(answer.id, form.action, body));
  });

  const unfold = (list, address) => {
    queue = queue.then(async () => {
      if (list.querySelector("[data-saving]") && !confirm("An answer here is not saved. Go on without it?")) return;
      try {
        const hadFocus = list.contains(document.activeElement);
        list.innerHTML = (await ask(address)).parts;
        list.dataset.fetched = "";
        if (hadFocus) list.focus();
      } catch (error) {
        list.querySelector("[role=alert]").textContent = explain(error);
      }
      showUnsaved();
    });
  };

  document.addEventListener("toggle", ({ target }) => {
    const list = target.open && target.querySelector(":scope > [data-list]:not([data-fetched])");
    if (list) unfold(list, list.dataset.list);
  }, true);

  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-list] a[rel]");
    if (!link) return;
    event.preventDefault();
    unfold(link.closest("[data-list]"), link.href);
  });

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (!form.matches("[data-list] .review-search")) return;
    event.preventDefault();
    unfold(form.closest("[data-list]"), `${form.action}?${new URLSearchParams(new FormData(form))}`);
  });

  window.addEventListener("beforeunload", (event) => {
    const typing = [...document.querySelectorAll(".review-answer textarea")].some((note) => note.value !== note.defaultValue);
    if (typing || document.querySelector("[data-saving]")) event.preventDefault();
  });

  // The Back button must not bring back answers that have changed since.
  window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
