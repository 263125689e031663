import { VolumeArgument } from "../filter.ts";
import type { Streams } from "../journals/streams.ts";
import type { Observation } from "../observation.ts";
import { defineTool, type Tool } from "../tool.ts";

type VolumeTool = Tool<{ volume?: string }>;

export const findWipes: VolumeTool = volumeTool({
  name: "find_secure_deletions",
  description: "Finds files that were renamed many times and then deleted, with their real names.",
  proves: "The file existed, and its name was destroyed. It does not name the tool or the user.",
}, async () => (await import("./wipes.ts")).observeWipes);

export const findJournalResets: VolumeTool = volumeTool({
  name: "find_journal_resets",
  description:
    "Finds where the USN journal was deleted or began again, and what $LogFile kept of it.",
  proves: "A journal ended. Windows ends one too, after chkdsk or an upgrade.",
}, async () => (await import("./journal_resets.ts")).observeJournalResets);

export const findClockSteps: VolumeTool = volumeTool({
  name: "find_clock_steps",
  description: "Finds where the times in $J and $LogFile fall by a minute or more, and go on.",
  proves:
    "The clock that wrote the volume went back. It does not show who set it, or which was right.",
}, async () => (await import("./clock_steps.ts")).observeClockSteps);

export const findMassChanges: VolumeTool = volumeTool({
  name: "find_mass_changes",
  description: "Finds bursts in which many documents were rewritten or renamed, and any note left.",
  proves:
    "The files changed. A journal holds no content, so it does not show that it is ciphertext.",
}, async () => (await import("./bursts.ts")).observeMassChanges);

export const tools: Tool[] = [findWipes, findJournalResets, findClockSteps, findMassChanges];

/** A tool that reads one volume's own streams, with code that is loaded when it is first called. */
function volumeTool(
  about: Pick<Tool, "name" | "description" | "proves">,
  load: () => Promise<(streams: Streams) => Observation[]>,
): VolumeTool {
  return defineTool({
    ...about,
    roles: ["disk"],
    input: { volume: VolumeArgument },
    async run({ volume }, context) {
      const { loadStreams } = await import("../journals/streams.ts");
      const observe = await load();
      return {
        observations: observe(await loadStreams(context, context.inventory.volume(volume))),
      };
    },
  });
}
