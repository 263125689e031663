// Calls to the real MCP server on a system-sized volume, each beside the scan that came first.
import { connect } from "../mcp/client.ts";
import { tempFolder } from "../support/temp.ts";
import type { Row } from "./measure.ts";
import { cachedSystemVolume } from "./system_volume.ts";

const HOUR = 3_600_000;

export async function benchmark(): Promise<Row[]> {
  const { image } = await cachedSystemVolume();
  using temp = tempFolder();
  await using mcp = await connect(["mcp", image, "--demo-key", "--out", temp.join("run")]);
  async function timed(name: string, args: object = {}) {
    const start = performance.now();
    const reply = await mcp.call(name, args, { timeout: HOUR });
    if (reply.error) throw new Error(`${name} failed: ${reply.error}`);
    return { reply, ms: performance.now() - start };
  }

  const scan = await timed("scan_image");
  const [{ entry, path }] = scan.reply.observations;
  const rows: Row[] = [];
  // Each call is made once: what it has to build the first time counts against it.
  async function measure(name: string, args: object = {}) {
    const { reply, ms } = await timed(name, args);
    rows.push({
      what: [name, ...Object.keys(args)].join(" "),
      ours: `${ms.toFixed(0)} ms`,
      against: `the first scan_image: ${scan.ms.toFixed(0)} ms`,
      value: ms / scan.ms,
      target: 1 / 20,
    });
    return reply;
  }

  await measure("scan_image", { offset: scan.reply.next ?? 0 });
  for (const name of ["detect_record", "inspect_mft", "inspect_usnjrnl", "inspect_logfile"]) {
    await measure(name, { entries: [entry] });
  }
  await measure("inspect_i30", { entries: [5] });
  await measure("disk_file_metadata", { path });
  await measure("disk_read_file", { entry });
  await measure("disk_list_files", { path: "\\Windows" });
  await measure("disk_list_files", { recursive: true, offset: 500_000 });
  await measure("find_files", { names: [path.split("\\").at(-1)] });
  await measure("find_files", { contains: path });
  await measure("list_births", { names: [path.split("\\").at(-1)] });
  for (
    const name of `open_case list_coverage disk_fs_info find_files inspect_usnjrnl inspect_logfile
      timeline_bodyfile list_alternate_streams find_secure_deletions find_journal_resets
      find_clock_steps find_mass_changes`.split(/\s+/)
  ) await measure(name);

  while ((await timed("start_investigation")).reply.summary.state === "running");
  await measure("get_investigation_status");
  const [{ lead }] = (await measure("get_investigation_results")).observations;
  await measure("verify_finding", { lead });
  await measure("generate_report");
  return rows;
}
