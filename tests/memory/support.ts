import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { booted, pluginRows } from "../../cases/memory/windows.ts";
import { rules } from "../../src/rules/memory/rules.ts";
import { examine } from "../support/agent.ts";
import { tempFolder } from "../support/temp.ts";

export const SYSTEM32 = "\\Windows\\System32";

/** A time on the morning that the machine booted, at 08:00. */
export const at = (minute) => `2024-03-12T08:${String(minute).padStart(2, "0")}:00Z`;

/** A booted machine with these processes, and the program that copied its memory at 08:50. */
export function machine(...processes) {
  const imager = { pid: 9004, parent: 3656, path: "\\Tools\\imager.exe", time: at(50) };
  return [...booted(at(0)), ...processes, imager];
}

export function text(rows) {
  const cell = (value) => String(value ?? "-");
  const lines = rows.map((row) => Object.values(row).map(cell).join("\t"));
  const header = Object.keys(rows[0]).join("\t");
  return `Volatility 3 Framework 2.26.2\n\n${header}\n\n${lines.join("\n")}\n`;
}

/** The files of each plugin that has rows. */
export function saved(processes, render = text, name = (plugin) => `${plugin}.txt`) {
  const plugins = Object.entries(pluginRows(processes)).filter(([, rows]) => rows.length > 0);
  return Object.fromEntries(plugins.map(([plugin, rows], i) => [name(plugin, i), render(rows)]));
}

export function folderWith(files) {
  const temp = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(temp.join(name)), { recursive: true });
    writeFileSync(temp.join(name), content);
  }
  return temp;
}

export async function examined(files, options = { rules }) {
  using temp = folderWith(files);
  const run = await examine(temp.path, options);
  const said = run.findings.map(({ verdict, kind, subject }) =>
    `${verdict} ${kind} ${subject.pid}`
  );
  return { ...run, said };
}
