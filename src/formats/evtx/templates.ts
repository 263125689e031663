import type { Buffer } from "node:buffer";
import { EvidenceError } from "../../evidence/byte_source.ts";
import { viewOf } from "../bytes.ts";
import { compile, type Template } from "./template.ts";

/** The link, GUID and size that come before a template's XML. */
export const DEFINITION_HEADER = 24;
const MAX_VARIANTS = 16;
const MAX_IDS = 4096;

/** A chunk's bytes, and the templates already found in it, by offset. */
export interface Chunk {
  readonly bytes: Buffer;
  readonly view: DataView;
  readonly templates: Map<number, Template>;
  /** Its records match their checksum, so what is compiled from it can serve other chunks. */
  intact: boolean;
}

/** Every chunk defines its templates afresh. This compiles each of them once for the whole log. */
export class Templates {
  readonly #byId = new Map<number, { definition: DataView; template: Template }[]>();

  /** The template that a record names by `id` and by the `offset` of its definition. */
  find(chunk: Chunk, id: number, offset: number, recovered: boolean): Template {
    const { bytes, view } = chunk;
    const start = offset + DEFINITION_HEADER;
    const defined = start <= bytes.length;
    if (recovered) {
      const known = this.#byId.get(id)?.[0];
      if (known) return known.template;
      if (!defined || view.getInt32(offset + 4, true) !== id) {
        throw new EvidenceError("record's template has been overwritten");
      }
    }
    const local = recovered ? undefined : chunk.templates.get(offset);
    if (local) return local;
    const end = defined ? start + view.getUint32(offset + 20, true) : Infinity;
    if (end > bytes.length) throw new EvidenceError("record's template lies outside its chunk");
    if (recovered) return compile(bytes, start, end, true);

    const variants = this.#byId.get(id) ?? [];
    let template = variants.find((known) => isSame(known, view, offset, end))?.template;
    if (!template) {
      template = compile(bytes, start, end, false);
      if (chunk.intact && variants.length < MAX_VARIANTS && this.#byId.size < MAX_IDS) {
        variants.push({
          definition: viewOf(new Uint8Array(bytes.subarray(offset, end))),
          template,
        });
        this.#byId.set(id, variants);
      }
    }
    chunk.templates.set(offset, template);
    return template;
  }
}

/** Compares two definitions, but for the offsets that tie each to its own chunk. */
function isSame(
  { definition, template }: { definition: DataView; template: Template },
  view: DataView,
  offset: number,
  end: number,
): boolean {
  if (definition.byteLength !== end - offset) return false;
  let from = 4;
  for (const pointer of template.pointers) {
    const to = DEFINITION_HEADER + pointer;
    if (!sameBytes(definition, from, view, offset + from, to - from)) return false;
    from = to + 4;
  }
  return sameBytes(definition, from, view, offset + from, definition.byteLength - from);
}

export function sameBytes(
  a: DataView,
  atA: number,
  b: DataView,
  atB: number,
  length: number,
): boolean {
  let i = 0;
  for (; i + 8 <= length; i += 8) {
    if (a.getBigInt64(atA + i, true) !== b.getBigInt64(atB + i, true)) return false;
  }
  for (; i < length; i++) if (a.getUint8(atA + i) !== b.getUint8(atB + i)) return false;
  return true;
}
