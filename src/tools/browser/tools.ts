import { z } from "zod";
import { HostArgument } from "../filter.ts";
import { defineListTool, gather, type ListTool, searched } from "../list.ts";
import { defineTool, type Tool } from "../tool.ts";
import { download, uploadPage, visit } from "./observations.ts";
import { serviceAt } from "./services.ts";

const documents = (): Promise<typeof import("./documents.ts")> => import("./documents.ts");

const listVisits: ListTool = defineListTool(visit, {
  name: "list_visits",
  description: "Lists the pages in browser history, with titles and how each was reached.",
  proves: "The page was loaded. Private windows and cleared history leave no row.",
  roles: ["network"],
});

export const listDownloads: ListTool = defineListTool(download, {
  name: "list_downloads",
  description: "Lists what browsers downloaded, from where and to which path.",
  proves: "The browser began to save the file. It does not show that the file was opened.",
  roles: ["network"],
});

export const listUploadPages: Tool<{ host?: string }> = defineTool({
  name: "list_upload_pages",
  description: "Lists visits to pages of public webmail and cloud storage that can send files.",
  proves: "The page was open on this machine. History does not record an upload.",
  roles: ["network"],
  input: { host: HostArgument },
  async run({ host }, context) {
    const scope = context.inventory.host(host);
    const visits = await gather(context, scope, visit);
    const observations = visits.flatMap(({ type: _, class: from, citations, ...page }) => {
      const service = page.synced ? undefined : serviceAt(page.url);
      return service ? uploadPage.make(from, citations, { ...page, ...service }) : [];
    });
    return { observations, summary: searched(scope.providing(visit)) };
  },
});

export const listOpenings: Tool<{ host?: string }> = defineTool({
  name: "list_openings",
  description: "Lists when files were opened, from jump lists, browsers and the Recent folder.",
  proves: "The file was opened or picked in a dialog then. Most keep only the last time.",
  roles: ["network"],
  input: { host: HostArgument },
  run: async ({ host }, context) => ({
    observations: await (await documents()).openingsOf(context, context.inventory.host(host)),
  }),
});

export const listArchives: Tool<{ host?: string; min_size?: number }> = defineTool({
  name: "list_archives",
  description: "Lists the zip, 7z, RAR and tar files on a host's volumes, deleted ones too.",
  proves: "A file had such a name. It does not show what the archive holds.",
  roles: ["network"],
  input: {
    host: HostArgument,
    min_size: z.number().int().nonnegative().default(0).describe("In bytes."),
  },
  run: async ({ host, min_size }, context) => ({
    observations: await (await documents())
      .archivesOf(context, context.inventory.host(host), min_size),
  }),
});

export const tools: Tool[] = [
  listVisits,
  listDownloads,
  listUploadPages,
  listOpenings,
  listArchives,
];
