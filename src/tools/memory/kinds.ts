import { isMemoryImage, isPluginOutput } from "../../formats/volatility/signature.ts";
import { autorun, connection, execution } from "../host_observations.ts";
import type { SourceKind } from "../source.ts";
import { loadedModule, process, region, shellCommand } from "./observations.ts";
import type { Memory } from "./snapshot.ts";

const MEMORY: Omit<SourceKind<Memory>, "recognise" | "read"> = {
  kind: "memory",
  class: "memory",
  provides: [process, region, loadedModule, shellCommand, execution, connection, autorun],
  observe: ({ observations }, _source, type) => observations.filter(type.is),
};

export const savedOutput: SourceKind<Memory> = {
  ...MEMORY,
  recognise: ({ name }, head) => isPluginOutput(name, head),
  read: async (source, context) => (await import("./saved.ts")).readSaved(source, context),
};

export const memoryImage: SourceKind<Memory> = {
  ...MEMORY,
  image: true,
  binaries: ["vol", "kill"],
  recognise: ({ name, size }, head) => isMemoryImage(name, size, head),
  read: async (source, context) => (await import("./volatility.ts")).readImage(source, context),
};

export const kinds: SourceKind[] = [savedOutput, memoryImage];
