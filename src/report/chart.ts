// The timeline picture: one row for each finding, with forged times against the recovered ones.
import { parseTime, TICKS_PER_SECOND } from "../formats/time.ts";
import type { Finding } from "../guard/finding.ts";
import { harmless } from "./terminal_text.ts";

export const MARKS = {
  event: { meaning: "when it happened", colour: "#1f3a5f", letter: "|" },
  recovered: { meaning: "recovered time", colour: "#1a7f4b", letter: "o" },
  forged: { meaning: "time written in its place", colour: "#b42318", letter: "x" },
};
type Mark = keyof typeof MARKS;

/** Every `x` runs from 0 to 1. */
export interface Chart {
  rows: { label: string; marks: { mark: Mark; x: number }[] }[];
  ticks: { x: number; date: string; clock: string }[];
}

/** What HTML and PDF both draw, in points. */
type Shape =
  | { shape: "path"; path: string; colour: string; width: number }
  | { shape: "label"; x: number; y: number; text: string; centred?: boolean; room?: number };

export const CHART_WIDTH = 500;
export const LABEL_SIZE = 7;
const [LEFT, RIGHT, ROW] = [175, 470, 16];
const LABEL_LENGTH = 34;
/** The room that a tick's label takes, as a share of the axis. */
const TICK_ROOM = 0.18;

export function momentsOf({ time, changes = [] }: Finding): { mark: Mark; time: string }[] {
  const moments: [Mark, string | null][] = [
    ["event", time],
    ...changes.flatMap(({ from, to, at }): [Mark, string | null][] => [
      ["event", at],
      ["recovered", from],
      ["forged", to],
    ]),
  ];
  return moments.flatMap(([mark, time]) => time === null ? [] : { mark, time });
}

/** Years and seconds must both be seen, so a gap is as wide as the logarithm of its length. */
export function chartOf(findings: Finding[]): Chart {
  const times = [...new Set(findings.flatMap(momentsOf).map(({ time }) => time))]
    .map((time) => ({ time, seconds: Number(parseTime(time)) / Number(TICKS_PER_SECOND) }))
    .sort((a, b) => a.seconds - b.seconds);
  let length = 0;
  const places = new Map(times.map(({ time, seconds }, at) => {
    return [time, length += Math.log1p(seconds - times[Math.max(0, at - 1)].seconds)];
  }));
  const xOf = (time: string): number => length > 0 ? places.get(time)! / length : 0.5;

  const ticks: Chart["ticks"] = [];
  for (const { time } of times) {
    const [date, clock] = time.split(/[T.]/);
    const x = xOf(time);
    if (x - (ticks.at(-1)?.x ?? -1) >= TICK_ROOM) ticks.push({ x, date, clock });
  }
  const rows = findings.map((finding) => ({
    label: labelOf(finding),
    marks: momentsOf(finding).map(({ mark, time }) => ({ mark, x: xOf(time) })),
  }));
  return { rows, ticks };
}

/** A path is told by its end, and anything else by its kind. */
function labelOf({ id, kind, subject: { path } }: Finding): string {
  const letters = [...harmless(typeof path === "string" ? path : kind)];
  // Chinese, Japanese and Korean letters are twice as wide.
  const most = letters.some((letter) => letter >= "\u2e80") ? LABEL_LENGTH / 2 : LABEL_LENGTH;
  return `${id} ${letters.length > most ? "…" : ""}${letters.slice(-most).join("")}`;
}

export function drawingOf({ rows, ticks }: Chart): { height: number; shapes: Shape[] } {
  const across = (x: number): number => Math.round(LEFT + x * (RIGHT - LEFT));
  const bottom = (rows.length + 0.5) * ROW;
  const line = (path: string, colour: string, width = 0.5): Shape => {
    return { shape: "path", path, colour, width };
  };
  const grid = ticks.flatMap(({ x, date, clock }): Shape[] => [
    line(`M${across(x)} 4V${bottom + 3}`, "#c5ccd6"),
    { shape: "label", x: across(x), y: bottom + 12, text: date, centred: true },
    { shape: "label", x: across(x), y: bottom + 21, text: clock, centred: true },
  ]);
  const lanes = rows.flatMap(({ label, marks }, at): Shape[] => {
    const y = (at + 1) * ROW - 4;
    const set = marks.filter(({ mark }) => mark !== "event").map(({ x }) => across(x));
    const moved = `M${Math.min(...set)} ${y}H${Math.max(...set)}`;
    return [
      { shape: "label", x: 0, y: y + 2.5, text: label, room: LEFT - 10 },
      line(`M${LEFT} ${y}H${RIGHT}`, "#e3e7ec"),
      ...set.length > 1 ? [line(moved, "#e0a39d", 1.5)] : [],
      ...marks.map(({ mark, x }) => symbol(mark, across(x), y)),
    ];
  });
  const legend = marksIn({ rows, ticks }).flatMap((mark, at): Shape[] => [
    symbol(mark, LEFT + at * 95, bottom + 36),
    { shape: "label", x: LEFT + at * 95 + 8, y: bottom + 38.5, text: MARKS[mark].meaning },
  ]);
  return { height: bottom + 46, shapes: [...grid, ...lanes, ...legend] };
}

/** The marks that its legend must explain. */
export function marksIn({ rows }: Chart): Mark[] {
  const used = new Set(rows.flatMap(({ marks }) => marks.map(({ mark }) => mark)));
  return (Object.keys(MARKS) as Mark[]).filter((mark) => used.has(mark));
}

/** They differ in shape as well as colour, for a page printed in grey. */
function symbol(mark: Mark, x: number, y: number): Shape {
  const path = {
    event: `M${x} ${y - 5}v10`,
    recovered: `M${x - 3.5} ${y}a3.5 3.5 0 0 0 7 0a3.5 3.5 0 0 0 -7 0`,
    forged: `M${x - 3} ${y - 3}l6 6m0 -6l-6 6`,
  }[mark];
  return { shape: "path", path, colour: MARKS[mark].colour, width: 1.6 };
}
