// CommonMark with GitHub's tables. It holds no HTML and no link, and reads well as plain text.
import { type Chart, MARKS, marksIn } from "./chart.ts";
import { type Block, type Document, type Span, spansOf, type Text, wordsOf } from "./document.ts";
import { harmless } from "./terminal_text.ts";

const AXIS = 64;
/** What opens markup anywhere, and what makes a bare address into a link. */
const MARKUP = /[\\`*_[\]<>&|~$#@{]|:(?=\/\/)|(?<=www)\./gi;

export function renderMarkdown({ title, footer, blocks }: Document): string {
  return `${[`# ${inline(title)}`, ...blocks.map(written), "---", inline(footer)].join("\n\n")}\n`;
}

function written(block: Block): string {
  switch (block.type) {
    case "section":
      return `## ${inline(block.title)}`;
    case "heading":
      return `### ${inline(block.text)}`;
    case "paragraph":
      return inline(block.text);
    case "notice":
      return `**${inline(block.label)}** ${inline(block.text)}`;
    case "quotation":
      return [`**${inline(block.label)}**`, ...block.lines.map(inline)]
        .map((line) => `> ${line}`).join("\n>\n");
    case "list":
      return block.items.map((item) => `- ${inline(item)}`).join("\n");
    case "fields":
      return block.rows.map(([label, ...values]) => {
        const lead = values.length > 1 ? "\n  - " : " ";
        return `- **${inline(label)}:**${values.map((value) => lead + inline(value)).join("")}`;
      }).join("\n");
    case "table": {
      const head = [block.columns.map(([name]) => inline(name)), block.columns.map(() => "---")];
      return [...head, ...block.rows.map((row) => row.map(cell))]
        .map((cells) => `| ${cells.join(" | ")} |`).join("\n");
    }
    case "commands":
      return verbatim(block.lines);
    case "chart":
      return verbatim(typed(block.chart));
    case "blanks":
      return block.labels.map((label) => `- **${inline(label)}:** ${"\\_".repeat(24)}`).join("\n");
  }
}

/** It may stand at the start of a line, where a dash, a number or an indent would open a block. */
function inline(text: Text): string {
  return spansOf(text).map(styled).join("").trimStart().replace(
    /^(?=[-+=])|^\d+(?=[.)](\s|$))/,
    "$&\\",
  );
}

/** A bar ends a cell even inside a code span, so a value that has one is written as prose. */
function cell(text: Text): string {
  return inline(spansOf(text).map((span) => wordsOf(span).includes("|") ? wordsOf(span) : span));
}

function styled(span: Span): string {
  const words = harmless(wordsOf(span));
  if (typeof span !== "string" && "code" in span && /^[^`]+$/.test(words)) return `\`${words}\``;
  const escaped = words.replace(MARKUP, "\\$&");
  return typeof span !== "string" && "verdict" in span ? `**${escaped}**` : escaped;
}

/** The fence is longer than any that the lines could hold. */
function verbatim(lines: string[]): string {
  const fence = "`".repeat(Math.max(2, ...lines.map((line) => line.split("`").length)) + 1);
  return [fence, ...lines.map(harmless), fence].join("\n");
}

/** The picture in characters, which every viewer can show. */
function typed(chart: Chart): string[] {
  const column = (x: number): number => Math.round(x * (AXIS - 1));
  const lanes = chart.rows.map(({ label, marks }) => {
    const lane = Array(AXIS).fill(".");
    for (const { mark, x } of marks) lane[column(x)] = MARKS[mark].letter;
    return `${lane.join("")}  ${label}`;
  });
  const scale = (say: (tick: Chart["ticks"][number]) => string): string =>
    chart.ticks.reduce((line, tick) => line.padEnd(column(tick.x)) + say(tick), "");
  const legend = marksIn(chart).map((mark) => `${MARKS[mark].letter} ${MARKS[mark].meaning}`);
  const axis = [scale(() => "^"), scale(({ date }) => date), scale(({ clock }) => clock)];
  return [...lanes, ...axis, "", legend.join("    ")];
}
