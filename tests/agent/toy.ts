// A small rule over text files, so that the loop can be tested apart from any real format.
import { z } from "zod";
import { writeLink } from "../../cases/windows/lnk.ts";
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
  Deno.writeFileSync(folder.join("a.lnk"), writeLink({ path: "C:\\a.txt" }));
  return folder;
}
