import { kinds as browser } from "./browser/kinds.ts";
import { kinds as containers } from "./containers/kinds.ts";
import { kinds as content } from "./content/kinds.ts";
import { kinds as events } from "./events/kinds.ts";
import { kinds as journals } from "./journals/kinds.ts";
import { kinds as mail } from "./mail/kinds.ts";
import { kinds as memory } from "./memory/kinds.ts";
import { kinds as network } from "./network/kinds.ts";
import { kinds as ntfs } from "./ntfs/kinds.ts";
import type { SourceKind } from "./source.ts";
import { kinds as windows } from "./windows/kinds.ts";

/** Every kind of evidence. The first that recognises a file reads it. */
export const allKinds: SourceKind[] = [
  ...containers,
  ...ntfs,
  ...journals,
  ...events,
  ...windows,
  ...network,
  ...browser,
  ...mail,
  ...memory,
  ...content,
];
