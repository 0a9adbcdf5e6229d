// Requests to the editor's views.
import { byId, pause } from "./dom.js";

const REASONS = {
  400: "The server refused this request. It may be too large.",
  403: "You may no longer edit this line. Sign in again in another tab, as an editor.",
  404: "This line no longer exists.",
};

// The answer has `refused` when nothing was done, and `again` too when the same request may work later.
export async function post(action, fields = {}) {
  const body = new FormData();
  for (const [name, value] of fields instanceof FormData ? fields : Object.entries(fields)) body.append(name, value);
  try {
    const response = await fetch(`${action}/`, { method: "POST", body, headers: { "X-CSRFToken": csrfToken() } });
    if (response.redirected) return { refused: "You are signed out. Sign in again in another tab.", again: true };
    if (response.headers.get("Content-Type") === "application/json") return await response.json();
    const refused = REASONS[response.status] ?? "The server met a fault. See its log.";
    return { refused, again: response.status === 403 || response.status > 500 };
  } catch {
    return { refused: "The server does not answer.", again: true };
  }
}

// For trials, of which the server takes only a few at a time.
export async function attempt(action, fields) {
  for (let tries = 1; ; tries++) {
    const answer = await post(action, fields);
    if (!answer.busy || tries === 20) return answer;
    await pause(1000);
  }
}

// Signing in again changes the token.
function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? byId("main").dataset.csrf;
}
