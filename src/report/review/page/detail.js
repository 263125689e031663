// The finding in view. An answer that arrives after the reviewer has moved on is dropped.
import { ask, complain } from "./api.js";
import { badge, byId, el, fill, toSecond } from "./dom.js";
import { citationsOf, exhibitOf } from "./exhibit.js";
import { reasoningOf } from "./reasoning.js";

let shown = {};

export async function showFinding(finding) {
  const same = finding?.key === shown.key;
  const view = shown = same ? shown : { key: finding?.key, citations: [], at: 0 };
  if (!same) ["reasoning", "exhibit"].forEach((id) => fill(byId(id)));
  if (!finding) return fill(byId("title"), el("p.faint", "There is no finding to show."));
  const { ref, verdict, severity, state, title, time } = finding;
  const nature = el("span.faint", `${severity} severity${time ? ` · ${toSecond(time)} UTC` : ""}`);
  const lapse = state === "lapsed" && el("p.alarm", "It has changed since its last decision.");
  const line = el(".line", el("b", ref), badge(verdict), badge(state), nature);
  fill(byId("title"), el("h2", title), line, lapse);

  const detail = await ask(`findings/${view.key}`);
  if (view !== shown) return;
  nature.append(` · ${detail.nature.join(" · ")}`);
  fill(byId("reasoning"), reasoningOf(detail, cite));
  if (view.citations.length > 0) return;
  view.citations = citationsOf(detail);
  if (view.citations.length > 0) await showBytes(view, 0);
}

export function citeNext(step) {
  const { at, citations: { length } } = shown;
  cite((at + step + length) % length);
}

function cite(at) {
  if (!shown.citations[at]) return;
  showBytes(shown, shown.at = at).catch(complain);
  // In a narrow window the bytes lie below the reasoning.
  byId("exhibit").scrollIntoView();
}

/** The leaf's bytes come at once. The evidence can take a while to open. */
async function showBytes(view, at) {
  for (const query of ["", "?around"]) {
    const bytes = await ask(`findings/${view.key}/bytes/${at}${query}`);
    if (view !== shown || view.at !== at) return;
    fill(byId("exhibit"), exhibitOf(view.citations, at, bytes, cite));
  }
}
