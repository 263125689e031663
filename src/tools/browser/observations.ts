import type { Download, Visit } from "../../formats/browser/records.ts";
import { defineObservation, type ObservationType } from "../observation.ts";

/** A browser loaded a page. */
export const visit: ObservationType<Visit> = defineObservation("visit");

export interface UploadPageFields extends Visit {
  service: string;
  channel: "webmail" | "cloud";
  /** The domains to which the service's pages send files. */
  domains: string[];
}

/** A visit to a page from which files can be sent to a public service. */
export const uploadPage: ObservationType<UploadPageFields> = defineObservation("upload-page");

export const download: ObservationType<Download> = defineObservation("download");
