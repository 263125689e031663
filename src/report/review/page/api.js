import { button, byId, el } from "./dom.js";

/** Gives the answer, or `null` if there is none. The path is relative, so it carries the token. */
export async function ask(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) })
    .catch(() => Promise.reject(new Error('The server is gone. Run "probative review" again.')));
  if (!response.ok) throw new Error(await response.text());
  return response.status === 204 ? null : await response.json();
}

/** An error stays until it is dismissed, since it may say that a decision was not recorded. */
export function complain({ message }) {
  const errors = byId("errors");
  if ([...errors.children].some((shown) => shown.firstChild.textContent === message)) return;
  const error = el("p", el("span", message), button("", () => error.remove(), "Dismiss"));
  errors.append(error);
}
