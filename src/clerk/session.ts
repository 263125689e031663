// An agent at work on some evidence. Nothing heavy is imported before its process has been started,
// so that the two load side by side.
import type { Assignment, Bounds } from "../agent/messages.ts";
import { attempt } from "../custody/files.ts";
import { ownKeyFile } from "../custody/key_file.ts";
import type { KeyClass } from "../guard/finding.ts";
import type { Inputs, Job } from "../tools/job.ts";
import type { AgentLink, Services } from "./agent_link.ts";
import { ensureOutside, type Evidence } from "./evidence.ts";
import { type Sandbox, startSandbox } from "./sandbox.ts";

/** How evidence is to be read, in any command that reads some. */
export interface ReadingOptions extends Partial<Inputs>, Pick<Job, "dateOrder"> {
  /** Hash whole images too. */
  hashImages?: boolean;
  /** A file that holds the password of encrypted archives. */
  passwordFile?: string;
  /** The user's own fingerprint set, signed with `probative fingerprints sign`. */
  fingerprints?: string;
  bounds?: Partial<Bounds>;
  keyFile?: string;
}

interface Brief extends ReadingOptions {
  evidence: Evidence;
  key: KeyClass;
  /** Whose signature a fingerprint set must carry. */
  publicKey?: string;
  driver: Assignment["driver"];
  /** What else the agent must not read, besides the key: the run folder, an env file. */
  secrets?: string[];
}

export interface Session extends AsyncDisposable {
  agent: AgentLink;
  assignment: Assignment;
  confinement: Sandbox["confinement"];
  /** Ends the agent and its children, and removes the scratch folder. */
  close(): Promise<void>;
}

export const INPUT_KINDS = ["sigma", "yara", "symbols", "nsrl", "iocs", "theories"] as const;

export async function openSession(brief: Brief, services: Services): Promise<Session> {
  const { evidence, keyFile, passwordFile } = brief;
  if (keyFile) ensureOutside(evidence, keyFile, "The key", "Keep it in another folder.");
  const inputs = Object.fromEntries(INPUT_KINDS.map((kind) => [
    kind,
    (brief[kind] ?? []).map((path) => attempt(`read ${path}`, () => Deno.realPathSync(path))),
  ]));
  const secrets = [ownKeyFile(), keyFile ?? [], brief.secrets ?? []].flat();
  const sandbox = startSandbox({ evidence, inputs: Object.values(inputs).flat(), secrets });
  try {
    const [{ Assignment }, { connectAgent }] = await Promise.all([
      import("../agent/messages.ts"),
      import("./agent_link.ts"),
    ]);
    const job = {
      evidence: evidence.path,
      companions: evidence.companions,
      scratch: sandbox.scratch,
      binaries: sandbox.binaries,
      inputs,
      fingerprints: await acceptedFingerprints(brief),
      password: passwordFile && readPassword(passwordFile),
      dateOrder: brief.dateOrder,
      hashImages: brief.hashImages,
    };
    const { key, bounds, driver } = brief;
    const assignment = Assignment.parse({ job, key, bounds, driver });
    const agent = await connectAgent(sandbox.child, assignment, services).catch(async (error) => {
      await sandbox.destroy();
      throw new Error(`Cannot start: ${await sandbox.complaint ?? error.message}`);
    });
    const close = (): Promise<void> => agent.close().finally(sandbox.destroy);
    const { confinement } = sandbox;
    return { agent, assignment, confinement, close, [Symbol.asyncDispose]: close };
  } catch (error) {
    await sandbox.destroy();
    throw error;
  }
}

async function acceptedFingerprints(brief: Brief): Promise<string | undefined> {
  if (brief.fingerprints === undefined) return undefined;
  const { readSignedFingerprints } = await import("./fingerprints.ts");
  return readSignedFingerprints(brief.fingerprints, brief.publicKey);
}

/** The file's first line, with any spaces that it has. */
function readPassword(path: string): string {
  const bytes = attempt(`read the password file ${path}`, () => Deno.readFileSync(path));
  return new TextDecoder().decode(bytes).split(/\r?\n/)[0];
}
