// The findings along time, as bars. A click goes to a bar's first finding, and a drag zooms in.
import { button, byId, el, fill, number, toSecond } from "./dom.js";

const BARS = 160;
const TICKS = 5;
const VERDICTS = ["confirmed", "provisional", "anomaly", "explained"];

/** `timed` is in order of time. `zoom` takes two moments, or nothing to zoom out. */
export function drawTimeline({ timed, untimed, selected, zoomed }, select, zoom) {
  byId("timeline").hidden = timed.length === 0 && !zoomed;
  const [start, end] = [timed[0]?.moment, timed.at(-1)?.moment];
  const barOf = ({ moment }) =>
    start === end ? BARS / 2 : Math.round((moment - start) / (end - start) * (BARS - 1));
  const groups = Map.groupBy(timed, barOf);
  const tallest = Math.max(...[...groups.values()].map(({ length }) => length));
  const bars = Array.from({ length: BARS }, (_, at) => barFor(groups.get(at), tallest, selected));
  followPointer(fill(byId("bars"), bars), (from, to) => {
    const within = timed.filter((finding) => barOf(finding) >= from && barOf(finding) <= to);
    const distance = (at) => Math.abs(at - from);
    const [nearest] = [...groups.keys()].sort((a, b) => distance(a) - distance(b));
    if (from === to && nearest !== undefined) select(groups.get(nearest)[0]);
    else if (within.length > 0) zoom([within[0].moment, within.at(-1).moment]);
  });

  const ticks = Array.from(
    { length: timed.length === 0 ? 0 : start === end ? 1 : TICKS },
    (_, at) => toSecond(new Date(start + (end - start) * at / (TICKS - 1)).toISOString()),
  );
  const hint = `Times in UTC. Drag to zoom${untimed ? `. ${number(untimed)} without a time` : ""}.`;
  fill(
    byId("axis"),
    el(".ticks", ticks.map((tick) => el("time", tick))),
    el(".hint", zoomed ? button(".link", () => zoom(), "Show all times") : hint),
  );
}

function barFor(findings, tallest, selected) {
  if (!findings) return el(".slot");
  const worst = VERDICTS.find((verdict) => findings.some((one) => one.verdict === verdict));
  const bar = el(`.bar.${worst}`);
  bar.style.height = `${40 + 60 * findings.length / tallest}%`;
  const slot = el(findings.includes(selected) ? ".slot.here" : ".slot", bar);
  return Object.assign(slot, { title: `${number(findings.length)} from ${findings[0].time}` });
}

function followPointer(strip, done) {
  const barAt = ({ clientX }) => {
    const { left, width } = strip.getBoundingClientRect();
    return Math.max(0, Math.min(BARS - 1, Math.floor((clientX - left) / width * BARS)));
  };
  const shade = (from, to) =>
    [...strip.children].forEach((slot, at) =>
      slot.classList.toggle("swept", at >= from && at <= to)
    );
  strip.onpointerdown = (down) => {
    const span = (event) => [barAt(down), barAt(event)].sort((a, b) => a - b);
    strip.setPointerCapture(down.pointerId);
    strip.onpointermove = (event) => shade(...span(event));
    strip.onpointerup = (event) => {
      strip.onpointermove = strip.onpointerup = null;
      shade(0, -1);
      done(...span(event));
    };
  };
}
