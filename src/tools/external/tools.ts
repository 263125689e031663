import type { Tool } from "../tool.ts";
import { fileType, hashFile } from "./file_facts.ts";
import { timelinePlaso, timelineQuery } from "./plaso.ts";
import { registryAnalyze } from "./regripper.ts";
import { extractIocs, extractStrings } from "./strings.ts";

export const tools: Tool[] = [
  timelinePlaso,
  timelineQuery,
  registryAnalyze,
  extractStrings,
  extractIocs,
  hashFile,
  fileType,
];
