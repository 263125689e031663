import type { Download, Visit } from "../../formats/browser/records.ts";
import { defineObservation, type ObservationType } from "../observation.ts";

/** A browser loaded a page. */
export const visit: ObservationType<Visit> = defineObservation("visit");

export const download: ObservationType<Download> = defineObservation("download");
