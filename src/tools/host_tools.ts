import * as observed from "./host_observations.ts";
import { defineListTool, type ListTool } from "./list.ts";

export const findFiles: ListTool = defineListTool(observed.file, {
  name: "find_files",
  description: "Finds files on every volume of a host, deleted ones too. Give `names`.",
  proves: "The file system held the file. Its $SI times can be set by any program.",
  roles: ["disk"],
});

export const listExecutions: ListTool = defineListTool(observed.execution, {
  name: "list_executions",
  description: "Lists programs that ran, from prefetch, BAM, UserAssist and process events.",
  proves: "A program at that path started. It does not show what the file then held.",
  roles: ["disk", "memory"],
});

export const listPresence: ListTool = defineListTool(observed.presence, {
  name: "list_presence",
  description: "Lists files noted by Shimcache, Amcache and shortcuts, with the times they saw.",
  proves: "The file existed with those times. It does not show that the file ran.",
  roles: ["disk"],
});

export const listAutoruns: ListTool = defineListTool(observed.autorun, {
  name: "list_autoruns",
  description: "Lists Run keys, services and scheduled tasks.",
  proves: "A command was set to start. A key's time is that of its last write, to any value.",
  roles: ["disk", "memory"],
});

export const listLogons: ListTool = defineListTool(observed.logon, {
  name: "list_logons",
  description: "Lists logons and failed attempts.",
  proves: "An account was used. It does not show who used it.",
  roles: ["disk", "network"],
});

export const listFileAccess: ListTool = defineListTool(observed.fileAccess, {
  name: "list_file_access",
  description: "Lists files that a user opened, from shortcuts and jump lists, with their medium.",
  proves: "The file was opened through the shell. It does not show that it was copied.",
  roles: ["disk"],
});

export const listTimeChanges: ListTool = defineListTool(observed.timeChange, {
  name: "list_time_changes",
  description: "Lists file times that Sysmon saw being set.",
  proves: "A program set the time. Browsers, archivers and installers do so all day.",
  roles: ["disk"],
});

export const listConnections: ListTool = defineListTool(observed.connection, {
  name: "list_connections",
  description: "Lists network connections, from captures, memory and events.",
  proves: "The connection existed. It does not show what it carried.",
  roles: ["network", "memory"],
});
