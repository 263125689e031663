// One self-contained page. It has no script, and its policy lets nothing load or run.
import { type Chart, CHART_WIDTH, drawingOf, LABEL_SIZE } from "./chart.ts";
import {
  anchorsOf,
  type Block,
  type Document,
  type Span,
  spansOf,
  type Text,
  wordsOf,
} from "./document.ts";
import { PALETTE, VERDICT_COLOURS } from "./palette.ts";
import { harmless } from "./terminal_text.ts";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

const STYLE = `
body { font: 15px/1.5 system-ui, sans-serif; color: ${PALETTE.ink}; background: #fff;
  max-width: 62rem; margin: 2.5rem auto; padding: 0 1.25rem; overflow-wrap: anywhere }
h1, h2 { color: ${PALETTE.accent}; line-height: 1.2 }
h2 { margin-top: 2.5rem; padding-bottom: .3rem; border-bottom: 2px solid }
h3 { margin: 2rem 0 .5rem; font-size: 1.05rem }
h2, h3 { break-after: avoid }
.apart { break-before: page }
a { color: ${PALETTE.accent} }
nav { display: flex; flex-wrap: wrap; gap: .2rem 1.1rem; margin-bottom: 1.5rem; font-size: .85rem }
code, pre { font: .85em ui-monospace, monospace; white-space: pre-wrap }
pre, blockquote, thead { background: ${PALETTE.wash} }
pre, blockquote, .notice { margin: .8rem 0; padding: .6rem .9rem }
blockquote { border-left: 4px dotted ${PALETTE.faint} }
blockquote p { margin: .3rem 0; font-style: italic }
.notice { background: ${PALETTE.warningWash}; border-left: 4px solid ${PALETTE.warning} }
table { width: 100%; table-layout: fixed; border-collapse: collapse; margin: .8rem 0; font-size: .9rem }
th, td { padding: .3rem .5rem; text-align: left; vertical-align: top }
tr { border-bottom: 1px solid ${PALETTE.rule}; break-inside: avoid }
th { color: ${PALETTE.faint}; font-weight: 600 }
th[scope=row] { width: 19%; padding-left: 0 }
td div + div { margin-top: .2rem }
.blanks th { height: 2.4rem; width: 30%; vertical-align: bottom }
.verdict { font-size: .85em; letter-spacing: .03em }
svg { width: 100%; max-width: 52rem; font-size: ${LABEL_SIZE}px; fill: ${PALETTE.ink} }
svg path { fill: none }
footer { margin-top: 3rem; color: ${PALETTE.faint}; font-size: .8rem }
@media print { body { margin: 0; font-size: 10pt } nav { display: none } }`;

export function renderHtml(document: Document): string {
  const { title, footer, blocks } = document;
  const anchors = anchorsOf(document);
  const inline = (text: Text): string =>
    spansOf(text).map((span) => styled(span, anchors)).join("");
  const contents = blocks.filter((block) => block.type === "section")
    .map(({ title }) => `<a href="#${slug(title)}">${escape(title)}</a>`);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escape(title)}</title>
<style>${STYLE}</style>
<h1>${escape(title)}</h1>
<nav>${contents.join("")}</nav>
${blocks.map((block) => element(block, inline)).join("\n")}
<footer>${escape(footer)}</footer>
</html>
`;
}

function element(block: Block, inline: (text: Text) => string): string {
  const each = (tag: string, texts: Text[]): string =>
    texts.map((text) => `<${tag}>${inline(text)}</${tag}>`).join("");
  const labelled = (label: string, values: Text[] = []): string =>
    `<tr><th scope="row">${escape(label)}</th><td>${each("div", values)}</td></tr>`;
  switch (block.type) {
    case "section":
      return `<h2 id="${slug(block.title)}"${block.apart ? ` class="apart"` : ""}>${
        escape(block.title)
      }</h2>`;
    case "heading":
      return `<h3${block.anchor ? ` id="${escape(block.anchor)}"` : ""}>${inline(block.text)}</h3>`;
    case "paragraph":
      return each("p", [block.text]);
    case "notice":
      return `<p class="notice"><b>${escape(block.label)}</b> ${inline(block.text)}</p>`;
    case "quotation":
      return `<blockquote><b>${escape(block.label)}</b>${each("p", block.lines)}</blockquote>`;
    case "list":
      return `<ul>${each("li", block.items)}</ul>`;
    case "fields": {
      const rows = block.rows.map(([label, ...values]) => labelled(label, values));
      return `<table>${rows.join("\n")}</table>`;
    }
    case "table": {
      const whole = block.columns.reduce((sum, [, share]) => sum + share, 0);
      const head = block.columns.map(([name, share]) =>
        `<th style="width:${Math.floor(100 * share / whole)}%">${escape(name)}</th>`
      );
      const rows = block.rows.map((row) => `<tr>${each("td", row)}</tr>`);
      return `<table><thead><tr>${head.join("")}</tr></thead>\n${rows.join("\n")}</table>`;
    }
    case "commands":
      return `<pre>${block.lines.map(escape).join("\n")}</pre>`;
    case "chart":
      return svg(block.chart);
    case "blanks":
      return `<table class="blanks">${
        block.labels.map((label) => labelled(label)).join("")
      }</table>`;
  }
}

function styled(span: Span, anchors: Set<string>): string {
  const words = escape(wordsOf(span));
  if (typeof span === "string") return words;
  if ("code" in span) return `<code>${words}</code>`;
  if ("finding" in span) {
    return anchors.has(span.finding) ? `<a href="#${words}">${words}</a>` : words;
  }
  return `<b class="verdict" style="color:${VERDICT_COLOURS[span.verdict]}">${words}</b>`;
}

function svg(chart: Chart): string {
  const { height, shapes } = drawingOf(chart);
  const drawn = shapes.map((shape) => {
    if (shape.shape === "path") {
      return `<path d="${shape.path}" stroke="${shape.colour}" stroke-width="${shape.width}"/>`;
    }
    const anchor = shape.centred ? ` text-anchor="middle"` : "";
    return `<text x="${shape.x}" y="${shape.y}"${anchor}>${escape(shape.text)}</text>`;
  });
  const frame = `viewBox="0 0 ${CHART_WIDTH} ${height}" role="img" aria-label="Timeline"`;
  return `<svg ${frame}>${drawn.join("")}</svg>`;
}

function escape(text: string): string {
  return harmless(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function slug(title: string): string {
  return title.toLowerCase().replace(/\W+/g, "-");
}
