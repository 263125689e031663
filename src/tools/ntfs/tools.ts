import type { Tool } from "../tool.ts";
import { diskTools } from "./disk_tools.ts";
import { diskPartitions } from "./partition_tool.ts";
import { inspectI30, inspectMft } from "./record_tools.ts";
import { listStreams } from "./stream_tool.ts";

export const tools: Tool[] = [inspectMft, inspectI30, listStreams, diskPartitions, ...diskTools];
