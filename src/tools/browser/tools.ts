import { defineListTool, type ListTool } from "../list.ts";
import type { Tool } from "../tool.ts";
import { download, visit } from "./observations.ts";

export const listVisits: ListTool = defineListTool(visit, {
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

export const tools: Tool[] = [listVisits, listDownloads];
