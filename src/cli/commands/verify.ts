import type { Command } from "commander";
import { isCase } from "../../casework/place.ts";
import { verify, type VerifyOptions } from "../../clerk/verify.ts";
import { isFleet } from "../../custody/fleet_layout.ts";
import { Rejection } from "../../custody/rejection.ts";
import { describeRejection, describeVerification } from "../../report/terminal_verify.ts";
import { addInputOptions, addTrustOptions } from "../options.ts";
import { exitOnInterrupt, giveUp, print, showProgress } from "../process.ts";

export function define(command: Command): void {
  addTrustOptions(command.argument("<run>", "a run's or a fleet's folder, or one leaf"))
    .option("--evidence <path>", "also compare with the evidence, and derive the findings again");
  addInputOptions(command).action(run);
}

async function run(path: string, options: VerifyOptions): Promise<void> {
  if (isCase(path)) throw new Error(`${path} is a case. Check it with "probative case verify".`);
  giveUp("net");
  if (options.evidence === undefined) giveUp("write", "run");
  else exitOnInterrupt();
  try {
    const check = isFleet(path) ? checkFleet : checkRun;
    Deno.exitCode = await check(path, { ...options, progress: showProgress }) ? 0 : 3;
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    print(describeRejection(error));
    Deno.exitCode = 1;
  }
}

/** Prints what was checked, and says whether the signer is trusted. */
async function checkRun(path: string, options: VerifyOptions): Promise<boolean> {
  const verification = await verify(path, options);
  print(describeVerification(verification));
  return verification.trusted;
}

async function checkFleet(path: string, options: VerifyOptions): Promise<boolean> {
  const { verifyFleet } = await import("../../fleet/verify.ts");
  const { describeFleetVerification } = await import("../../fleet/terminal.ts");
  const verification = await verifyFleet(path, options);
  print(describeFleetVerification(verification));
  return verification.trusted;
}
