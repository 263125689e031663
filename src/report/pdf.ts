// A4 pages, with bookmarks and numbered footers.
import { buffer } from "node:stream/consumers";
// @ts-types="@types/pdfkit"
import PDFDocument from "pdfkit";
import { type Chart, drawingOf, LABEL_SIZE } from "./chart.ts";
import { anchorsOf, type Block, code, type Document, type Text } from "./document.ts";
import { PALETTE } from "./palette.ts";
import { glyphFinder } from "./pdf_fonts.ts";
import { type Line, linesOf, type Style } from "./pdf_text.ts";
import { harmless } from "./terminal_text.ts";

const [LEFT, WIDTH, TOP, BOTTOM] = [48, 500, 52, 785];
const [LEADING, PADDING, GAP] = [1.32, 3.5, 8];
/** A row no taller than this is never split between pages. */
const MAX_UNBROKEN = 200;

const BODY: Style = { face: "regular", size: 9.5, colour: PALETTE.ink };
const CELL: Style = { ...BODY, size: 8.5 };
const LABEL: Style = { ...CELL, face: "bold", colour: PALETTE.faint };
const titled = (size: number, colour = PALETTE.accent): Style => ({ face: "bold", size, colour });

/** Paragraphs in a column. `share` is its width, relative to the others of its row. */
interface Cell {
  texts: Text[];
  style: Style;
  share?: number;
}

interface Look {
  fill?: string;
  rule?: string;
  /** Starts each further page. */
  onNewPage?(): void;
}

/** `fontFolders` take the place of the system's. */
export function renderPdf(document: Document, fontFolders?: string[]): Promise<Uint8Array> {
  const info = { Title: harmless(document.title), Creator: "Probative" };
  const pdf = new PDFDocument({ size: "A4", margin: 0, bufferPages: true, lang: "en", info });
  const pages = new Pages(pdf, glyphFinder(pdf, fontFolders), anchorsOf(document));
  pages.row([{ texts: [document.title], style: titled(19) }]);
  for (const block of document.blocks) pages.add(block);
  pages.number(document.footer);
  pdf.end();
  return buffer(pdf);
}

class Pages {
  #y = TOP;

  constructor(
    readonly pdf: PDFKit.PDFDocument,
    readonly glyphsOf: ReturnType<typeof glyphFinder>,
    readonly anchors: Set<string>,
  ) {}

  add(block: Block): void {
    const whole = (texts: Text[], style: Style, look?: Look): void =>
      this.row([{ texts, style }], look);
    const labelled = (label: string, texts: Text[], share: number): void =>
      this.row([{ texts: [label], style: LABEL }, { texts, style: CELL, share }], {
        rule: PALETTE.rule,
      });
    this.#y += block.type === "section" || block.type === "heading" ? 1.5 * GAP : GAP / 2;
    switch (block.type) {
      case "section":
        this.#need(block.apart ? BOTTOM : 130);
        this.pdf.outline.addItem(block.title);
        return whole([block.title], titled(14), { rule: PALETTE.accent });
      case "heading":
        this.#need(90);
        if (block.anchor) this.pdf.addNamedDestination(block.anchor, "XYZ", 0, this.#y, null);
        return whole([block.text], titled(10.5, PALETTE.ink));
      case "paragraph":
        return whole([block.text], BODY);
      case "notice":
        return this.row([
          { texts: [block.label], style: titled(BODY.size, PALETTE.warning) },
          { texts: [block.text], style: BODY, share: 4.5 },
        ], { fill: PALETTE.warningWash });
      case "quotation":
        this.#need(60);
        whole([block.label], LABEL, { fill: PALETTE.wash });
        return whole(block.lines, { ...BODY, face: "italic" }, { fill: PALETTE.wash });
      case "list":
        return block.items.forEach((item) =>
          this.row([{ texts: ["•"], style: BODY }, { texts: [item], style: BODY, share: 35 }])
        );
      case "fields":
        return block.rows.forEach(([label, ...values]) => labelled(label, values, 4.5));
      case "table":
        return this.#table(block);
      case "commands":
        return whole(block.lines.map(code), BODY, { fill: PALETTE.wash });
      case "chart":
        return this.#chart(block.chart);
      case "blanks":
        return block.labels.forEach((label) => {
          this.#y += 1.5 * GAP;
          labelled(label, [], 2);
        });
    }
  }

  /** Cells side by side. A tall row runs on over the page. */
  row(cells: Cell[], { fill, rule, onNewPage }: Look = {}): void {
    const unit = WIDTH / cells.reduce((sum, { share = 1 }) => sum + share, 0);
    let left = LEFT;
    const columns = cells.map(({ texts, style, share = 1 }) => {
      const room = share * unit - 2 * PADDING;
      const lines = texts.flatMap((text) => linesOf(text, style, room, this.glyphsOf));
      return { lines, x: (left += share * unit) - room - PADDING };
    });
    const { size } = cells[0].style;
    const count = Math.max(1, ...columns.map(({ lines }) => lines.length));
    const heightOf = (lines: number): number => lines * size * LEADING + 2 * PADDING;
    for (let done = 0; done < count;) {
      if (this.#need(Math.min(heightOf(count - done), MAX_UNBROKEN))) onNewPage?.();
      const here = Math.min(
        count - done,
        Math.max(1, Math.floor((BOTTOM - this.#y - 2 * PADDING) / (size * LEADING))),
      );
      if (fill) this.pdf.rect(LEFT, this.#y, WIDTH, heightOf(here)).fill(fill);
      for (const { lines, x } of columns) {
        lines.slice(done, done + here).forEach((line, at) =>
          this.#draw(line, x, this.#y + PADDING + size * (1 + at * LEADING))
        );
      }
      this.#y += heightOf(here);
      done += here;
    }
    if (rule) {
      this.pdf.moveTo(LEFT, this.#y).lineTo(LEFT + WIDTH, this.#y).lineWidth(0.5).stroke(rule);
    }
  }

  number(footer: string): void {
    const { count } = this.pdf.bufferedPageRange();
    const style = { ...CELL, size: 7.5, colour: PALETTE.faint };
    for (let page = 0; page < count; page++) {
      this.pdf.switchToPage(page);
      this.#label(footer, style, LEFT, BOTTOM + 25);
      this.#label(`Page ${page + 1} of ${count}`, style, LEFT + WIDTH, BOTTOM + 25, 1);
    }
  }

  #table({ columns, rows }: Extract<Block, { type: "table" }>): void {
    const head = (): void =>
      this.row(columns.map(([name, share]) => ({ texts: [name], style: LABEL, share })), {
        fill: PALETTE.wash,
      });
    this.#y += GAP / 2;
    this.#need(65);
    head();
    for (const row of rows) {
      const cells = row.map((text, at) => ({ texts: [text], style: CELL, share: columns[at][1] }));
      this.row(cells, { rule: PALETTE.rule, onNewPage: head });
    }
  }

  #chart(chart: Chart): void {
    const { height, shapes } = drawingOf(chart);
    this.#need(height);
    this.pdf.save().translate(LEFT, this.#y);
    for (const shape of shapes) {
      if (shape.shape === "path") {
        this.pdf.path(shape.path).lineWidth(shape.width).stroke(shape.colour);
      } else {this.#label(
          shape.text,
          { ...BODY, size: LABEL_SIZE },
          shape.x,
          shape.y,
          shape.centred ? 0.5 : 0,
          shape.room,
        );}
    }
    this.pdf.restore();
    this.#y += height;
  }

  /** One line, of which the share `before` lies to the left of `x`. It shrinks to fit `room`. */
  #label(text: string, style: Style, x: number, y: number, before = 0, room = WIDTH - 60): void {
    const set = (size: number): [Line, number] => {
      const [line = []] = linesOf(text, { ...style, size }, Infinity, this.glyphsOf);
      return [line, line.reduce((sum, { width }) => sum + width, 0)];
    };
    const [line, width] = set(style.size * Math.min(1, room / set(style.size)[1]));
    this.#draw(line, x - before * width, y);
  }

  #draw(line: Line, left: number, baseline: number): void {
    for (const { text, font, width, x, style: { size, colour, finding } } of line) {
      this.pdf.font(font, size).fillColor(colour).text(text, left + x, baseline, {
        lineBreak: false,
        baseline: "alphabetic",
      });
      if (finding && this.anchors.has(finding)) {
        this.pdf.goTo(left + x, baseline - size, width, size, finding);
      }
    }
  }

  /** Turns the page unless this much of it is left, and says whether it did. */
  #need(height: number): boolean {
    if (this.#y + height <= BOTTOM) return false;
    this.pdf.addPage();
    this.#y = TOP;
    return true;
  }
}
