// Indicators as STIX 2.1: https://docs.oasis-open.org/cti/stix/v2.1/os/stix-v2.1-os.html
import { sha256 } from "../crypto/digest.ts";
import { baseName } from "../formats/text.ts";
import { wordsOf } from "./document.ts";
import type { Indicator } from "./indicators.ts";
import { named, type Reported, sealsOf, stateOf } from "./reported.ts";
import { harmless } from "./terminal_text.ts";

/** The same run, with the same findings shown, gives the same bundle. */
export function stixBundle(run: Reported, indicators: Indicator[]): object {
  const time = `${sealsOf(run).map(({ sealed_at }) => sealed_at).sort().at(-1)!.slice(0, 23)}Z`;
  const labels = new Map(
    run.findings.map((finding) => [finding.id, [finding.verdict, stateOf(finding, run)]]),
  );
  const object = (type: string, members: object): { id: string } => ({
    ...{
      type,
      spec_version: "2.1",
      id: idOf(type, [time, members]),
      created: time,
      modified: time,
    },
    ...members,
  });
  const author = object("identity", { name: "Probative", identity_class: "system" });
  const objects = indicators.map((indicator) => {
    const findings = named(indicator.findings.map((id) => ({ id }))).map(wordsOf).join("");
    const reach = indicator.private ? " It is a private address." : "";
    return object("indicator", {
      created_by_ref: author.id,
      name: harmless(indicator.value),
      description: `Named by ${findings}.${reach}`,
      // A finding says what happened, and never that it was malicious.
      indicator_types: ["anomalous-activity"],
      labels: [...new Set(indicator.findings.flatMap((id) => labels.get(id)))],
      pattern: `[${comparisonOf(indicator)}]`,
      pattern_type: "stix",
      valid_from: time,
    });
  });
  return { type: "bundle", id: idOf("bundle", [time, objects]), objects: [author, ...objects] };
}

function comparisonOf({ type, value }: Indicator): string {
  const is = (property: string, text = value): string =>
    `${property} = '${text.replace(/['\\]/g, "\\$&")}'`;
  if (type === "address") return is(`${value.includes(":") ? "ipv6" : "ipv4"}-addr:value`);
  if (type !== "path") return is(PROPERTIES[type]);
  const name = baseName(value);
  const folder = value.slice(0, -name.length - 1);
  if (!name) return is("directory:path");
  // A volume's own streams do not know its drive letter.
  const within = folder.startsWith("\\") && !folder.startsWith("\\\\") || folder === ""
    ? is("file:parent_directory_ref.path", `_:${folder || "\\"}`).replace(" = ", " LIKE ")
    : is("file:parent_directory_ref.path", folder);
  return `${is("file:name", name)} AND ${within}`;
}

const PROPERTIES = {
  domain: "domain-name:value",
  url: "url:value",
  email: "email-addr:value",
  md5: "file:hashes.MD5",
  sha1: "file:hashes.'SHA-1'",
  sha256: "file:hashes.'SHA-256'",
  process: "process:image_ref.name",
};

/** In the form of a version 4 UUID, which STIX asks for. */
function idOf(type: string, content: unknown): string {
  const parts = /^(.{8})(.{4})(.{3})(.{3})(.{12}).*/;
  return `${type}--${sha256(JSON.stringify(content)).replace(parts, "$1-$2-4$3-8$4-$5")}`;
}
