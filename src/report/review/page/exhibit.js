// One citation: its bytes among their neighbours, and what was read from them.
import { button, el } from "./dom.js";
import { fieldsOf } from "./reasoning.js";

const ROW = 16;
const FILETIME_SIZE = 8;
const MAX_TABS = 12;

export function citationsOf({ observations }) {
  return observations.flatMap((seen) => seen.citations.map((citation) => ({ ...citation, seen })));
}

export function exhibitOf(citations, at, view, cite) {
  const first = at - at % MAX_TABS;
  const tabs = citations.slice(first, first + MAX_TABS).map((citation) => {
    const tab = button(".chip", () => cite(citation.at), citation.source.split("/").at(-1));
    return Object.assign(tab, { title: citation.place, ariaPressed: String(citation.at === at) });
  });
  const more = citations.length > MAX_TABS &&
    button(".link", () => cite(first + MAX_TABS < citations.length ? first + MAX_TABS : 0), "More");
  const { type, origin, fields } = citations[at].seen;
  return [
    el("h3", `Cited bytes, ${at + 1} of ${citations.length}`),
    el(".tabs", tabs, more),
    el("p.caption", view.caption),
    el(view.alarm ? "p.note.alarm" : "p.note.faint", view.note),
    view.bytes && hexOf(view),
    el("h3", `Read from them: ${type} (${origin})`),
    fieldsOf(fields),
  ];
}

function hexOf({ offset, bytes, before, after, times }) {
  const pairs = (before + bytes + after).match(/../g);
  const start = offset - before.length / 2;
  const timeAt = new Map(
    times.flatMap((time) =>
      Array.from({ length: FILETIME_SIZE }, (_, at) => [time.offset + at, time])
    ),
  );
  const lines = [];
  for (let line = start - start % ROW; line < start + pairs.length; line += ROW) {
    const places = Array.from({ length: ROW }, (_, at) => line + at);
    const column = (spell, blank) =>
      places.map((at) => {
        const [pair, time] = [pairs[at - start], timeAt.get(at)];
        const cited = at >= offset && at < offset + bytes.length / 2;
        const cell = el(
          cited ? `mark.${time?.side ?? "cited"}` : "span",
          pair ? spell(pair) : blank,
        );
        return time ? Object.assign(cell, { title: time.time }) : cell;
      });
    lines.push(el(
      "div",
      el("span.address", line.toString(16).padStart(8, "0")),
      el("span.pairs", column((pair) => pair, "  ")),
      el("span.letters", column(letterOf, " ")),
    ));
  }
  const has = (side) => times.some((time) => time.side === side);
  const legend = el(
    "p.legend",
    el("span.cited", "cited"),
    has("from") && el("span.from", "the time as it was"),
    has("to") && el("span.to", "the time that was set"),
  );
  return [el(".hex", lines), legend];
}

function letterOf(pair) {
  const code = parseInt(pair, 16);
  return code >= 0x20 && code < 0x7f ? String.fromCharCode(code) : "·";
}
