// A small rule over text files, so that the loop can be tested apart from any real format.
import { Buffer } from "node:buffer";
import { z } from "zod";
import { defineRule, holds, refuted, untestable } from "../../src/rules/rule.ts";
import { defineObservation } from "../../src/tools/observation.ts";
import { defineTool } from "../../src/tools/tool.ts";
import { tempFolder } from "../support/temp.ts";

export const note = defineObservation("note");
const nameOf = (row) => row.name;

/** A tool that lists `names` as notes of one class. `before` can fail or delay it. */
export function noteTool(sourceClass, names, before = () => {}) {
  return defineTool({
    name: `read_${sourceClass}`,
    description: "",
    proves: "",
    roles: ["disk"],
    input: { names: z.array(z.string()).optional() },
    async run(args, context) {
      await before(context);
      const wanted = names.filter((name) => args.names?.includes(name) ?? true);
      return { observations: wanted.map((name) => note.make(sourceClass, [], { name })) };
    },
  });
}

/** A check that holds for the leads that a tool has a note on. */
export function noted(id, role, tool, extra = {}) {
  return {
    id,
    role,
    question: `${id}?`,
    ask: (leads) => tool ? [tool.call({ names: leads.map((lead) => lead.key) })] : [],
    settle(lead, facts) {
      if (!tool) return untestable("No source.");
      const rows = facts.where(note, nameOf, lead.key);
      return rows.length > 0 ? holds("Noted.", ...rows) : refuted("Not noted.");
    },
    ...extra,
  };
}

export function toyRule(survey, checks) {
  return defineRule({
    id: "toy",
    kind: "toy",
    techniques: ["T1070"],
    analyst: "disk",
    scope: "host",
    survey: () => [survey.call({})],
    raise: (facts) => facts.of(note).map((row) => ({ key: row.name, observations: [row] })),
    checks: [
      {
        id: "recorded",
        role: "establish",
        question: "Recorded?",
        settle: (lead) => holds("Yes.", ...lead.observations),
      },
      ...checks,
    ],
    describe: (lead) => ({
      title: lead.key,
      severity: "high",
      subject: { name: lead.key },
      time: null,
    }),
  });
}

/** A folder with one host in it. */
export function toyEvidence() {
  const folder = tempFolder();
  Deno.writeFileSync(folder.join("$Boot"), bootSector());
  return folder;
}

function bootSector() {
  const boot = Buffer.alloc(512);
  boot.write("NTFS    ", 3);
  boot.writeUInt16LE(512, 11);
  boot[13] = 8;
  boot.writeUInt32LE(100_000, 40);
  boot.writeUInt32LE(4, 48);
  boot[64] = 0xf6;
  boot[68] = 1;
  boot.writeUInt16LE(0xaa55, 510);
  return boot;
}
