import { join } from "node:path";
import type { Assignment, Conclusion } from "../agent/messages.ts";
import { causeOf } from "../custody/files.ts";
import type { Key } from "../custody/key.ts";
import { chooseKey, type KeyChoice, ownKeyFile } from "../custody/key_file.ts";
import type { Settings } from "../custody/schemas.ts";
import type { AgentLink, Services } from "./agent_link.ts";
import { ensureOutside, type Evidence, locateEvidence } from "./evidence.ts";
import type { Model, ModelChoice } from "./models/model.ts";
import { DEMO_CASE, realTarget } from "./paths.ts";
import { openRun, type Run } from "./run.ts";
import type { AddFiles, SealedRun } from "./sealing.ts";
import { INPUT_KINDS, openSession, type ReadingOptions, type Session } from "./session.ts";

export interface InvestigateOptions extends ReadingOptions, KeyChoice {
  /** A file or a folder. Without it, the demo case, under the demo key unless another is named. */
  evidence?: string;
  /** A new or empty folder. Without it, a new one under `logs/`. */
  out?: string;
  /** Where that new folder is made, in place of `logs/`. */
  runs?: string;
  driver?: "policy" | "openai" | "claude";
  model?: string;
  baseUrl?: string;
  /** A file that holds the model's API key. */
  envFile?: string;
  /** Stops the work. What has been found by then is sealed, as an incomplete run. */
  signal?: AbortSignal;
  progress?: Services["progress"];
  /** Called once the agent is at work, so that the two load side by side. */
  loadAddFiles?: () => Promise<AddFiles>;
}

/** A run and its agent, for any driver to work with. */
export interface Engagement {
  run: Run;
  key: Key;
  agent: AgentLink;
  /** Does the last of the work, ends the agent and seals the run, whatever becomes of the work. */
  finish(work: () => Promise<Conclusion>): Promise<SealedRun>;
}

/** How long an agent that was told to stop has to hand over what it has found. */
const GRACE_MS = 3000;

/** Investigates evidence in the sandbox, and seals the run. It throws only if it cannot start. */
export async function investigate(options: InvestigateOptions = {}): Promise<SealedRun> {
  const { driver = "policy", model, baseUrl, envFile } = options;
  if (driver !== "policy") return investigateWithModel({ ...options, driver });
  if (model ?? baseUrl ?? envFile) {
    throw new Error("--model, --base-url and --env-file need --driver openai or --driver claude.");
  }
  const { agent, finish } = await engage(options, "policy");
  return finish(() => agent.investigate());
}

async function investigateWithModel(options: InvestigateOptions & ModelChoice): Promise<SealedRun> {
  if (options.envFile) {
    const evidence = locateEvidence(options.evidence ?? DEMO_CASE);
    ensureOutside(evidence, options.envFile, "The env file", "Keep API keys in another folder.");
  }
  const model = new (await import("./models/model.ts")).Model(options);
  const { agent, finish } = await engage(options, "model", model);
  options.signal?.addEventListener("abort", () => model.stop());
  const run = await finish(() => agent.investigate());
  return { ...run, notice: model.notice, commentary: model.commentary };
}

/** Opens a run and starts its agent. */
export async function engage(
  options: InvestigateOptions,
  driver: Assignment["driver"],
  model?: Model,
): Promise<Engagement> {
  const evidence = locateEvidence(options.evidence ?? DEMO_CASE);
  const out = realTarget(options.out ?? join(options.runs ?? "logs", newRunName()));
  ensureOutside(evidence, out, "The run folder", "Give --out a folder outside it.");
  if (options.envFile) ensureOutside(evidence, options.envFile, "The env file", "Use your own.");
  const key = keyFor(options, evidence);
  const run = openRun(out, key);
  try {
    const secrets = [out, options.envFile ?? []].flat();
    const signer = { key: key.name.class, publicKey: key.publicKey };
    const services: Services = {
      record: run.record,
      progress: options.progress,
      turn: model && ((request) => model.turn(request, run.record)),
    };
    const session = await openSession(
      { ...options, ...signer, evidence, driver, secrets },
      services,
    );
    const how = { confinement: session.confinement, settings: settingsOf(session, options) };
    const addFiles = options.loadAddFiles?.();
    const finish = async (work: () => Promise<Conclusion>): Promise<SealedRun> => {
      const conclusion = await carryOut(work, session, options.signal);
      conclusion.unfinished.push(...changesTo(evidence));
      return run.seal(conclusion, how, await addFiles);
    };
    return { run, key, agent: session.agent, finish };
  } catch (error) {
    run.discard();
    throw error;
  }
}

/** The conclusion of the work, or one that says why there is none. The agent is gone afterwards. */
async function carryOut(
  work: () => Promise<Conclusion>,
  { agent, close }: Session,
  signal?: AbortSignal,
): Promise<Conclusion> {
  let deadline: ReturnType<typeof setTimeout> | undefined;
  const stop = (): void => {
    // An agent that does not answer is dealt with by the deadline.
    agent.stop().catch(() => {});
    deadline = setTimeout(agent.close, GRACE_MS);
  };
  signal?.addEventListener("abort", stop);
  let conclusion: Conclusion;
  try {
    signal?.throwIfAborted();
    conclusion = await work();
  } catch (error) {
    const unfinished = signal?.aborted ? [] : [`The work broke off: ${causeOf(error)}.`];
    const nothing = { drafts: [], coverage: [], unrecognised: 0, rule_set: "", fingerprints: "" };
    conclusion = { ...nothing, unfinished };
  }
  signal?.removeEventListener("abort", stop);
  clearTimeout(deadline);
  if (signal?.aborted) conclusion.unfinished.unshift(`Interrupted: ${causeOf(signal.reason)}.`);
  await close().catch((error) =>
    conclusion.unfinished.push(`Scratch files are left: ${causeOf(error)}.`)
  );
  return conclusion;
}

function keyFor(options: InvestigateOptions, evidence: Evidence): Key {
  const { keyFile } = options;
  const demoKey = options.demoKey || (options.evidence === undefined && keyFile === undefined);
  ensureOutside(evidence, ownKeyFile(), "The place of your own key", "Name a narrower folder.");
  return chooseKey({ keyFile, demoKey });
}

function changesTo(evidence: Evidence): string[] {
  const [first, ...others] = evidence.changed();
  if (first === undefined) return [];
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return [`The evidence changed during the run: ${first}${more}.`];
}

function settingsOf({ assignment }: Session, options: InvestigateOptions): Settings {
  const { job, driver, bounds } = assignment;
  return {
    driver: driver === "model" ? options.driver ?? driver : driver,
    inputs: INPUT_KINDS.filter((kind) => job.inputs[kind].length > 0),
    password: job.password !== undefined,
    date_order: job.dateOrder ?? null,
    hash_images: job.hashImages,
    bounds,
  };
}

/** It sorts by time, and two runs in one second still differ. */
function newRunName(): string {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  return `run-${time}-${crypto.randomUUID().slice(0, 4)}`;
}
