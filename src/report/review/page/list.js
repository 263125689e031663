// The list of findings. Only the rows in view exist, so its length costs nothing.
import { badge, byId, el, fill, toSecond } from "./dom.js";

/** As in frame.css. */
const ROW_HEIGHT = 68;

export function drawList(findings, selected, select) {
  const { scrollTop, clientHeight } = byId("list");
  const first = Math.max(0, Math.min(Math.floor(scrollTop / ROW_HEIGHT), findings.length) - 2);
  const inView = findings.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 4);
  const rows = fill(
    byId("rows"),
    inView.map((finding) =>
      Object.assign(rowOf(finding), {
        role: "option",
        ariaSelected: String(finding === selected),
        onclick: () => select(finding),
      })
    ),
  );
  rows.style.height = `${findings.length * ROW_HEIGHT}px`;
  rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
}

export function scrollToRow(index) {
  const list = byId("list");
  const top = index * ROW_HEIGHT;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
}

function rowOf({ ref, verdict, state, title, time }) {
  return el(
    ".row",
    el(".line", el("b", ref), badge(verdict), el("time", time && toSecond(time)), badge(state)),
    el(".title", title),
  );
}
