import { Buffer } from "node:buffer";
import CFB from "cfb";
import { bytesOf, struct, wide } from "../windows/fields.ts";

/** By a property's tag, such as `0037001F`: its id and then its type. */
export type Tags = Record<string, string | number | bigint | Uint8Array>;

export interface ItemSpec {
  tags: Tags;
  recipients?: Tags[];
  /** A forwarded message is an item. */
  attachments?: (Tags | [Tags, ItemSpec])[];
}

/** An item as Outlook saves it in a .msg file. */
export function writeMsg(item: ItemSpec): Uint8Array {
  const file = CFB.utils.cfb_new();
  function store(folder: string, header: number, spec: ItemSpec): void {
    const fixed = [struct(header, {})];
    for (const [tag, value] of Object.entries(spec.tags)) {
      if (typeof value === "number" || typeof value === "bigint") {
        fixed.push(struct(16, { 0: parseInt(tag, 16), 8: value }));
      } else {
        const bytes = typeof value === "string" ? wide(value) : Buffer.from(value);
        CFB.utils.cfb_add(file, `${folder}/__substg1.0_${tag}`, bytes);
      }
    }
    CFB.utils.cfb_add(file, `${folder}/__properties_version1.0`, bytesOf(...fixed));
    const part = (kind: string, index: number): string =>
      `${folder}/__${kind}_version1.0_#${index.toString(16).toUpperCase().padStart(8, "0")}`;
    spec.recipients?.forEach((tags, index) => store(part("recip", index), 8, { tags }));
    spec.attachments?.forEach((attached, index) => {
      const [tags, inner] = Array.isArray(attached) ? attached : [attached];
      store(part("attach", index), 8, { tags });
      if (inner) store(`${part("attach", index)}/__substg1.0_3701000D`, 24, inner);
    });
  }
  store("", 32, item);
  return CFB.write(file, { type: "buffer" });
}
