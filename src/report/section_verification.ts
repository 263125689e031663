// How a reader checks the report, and what the examiner signs.
import { type Block, code, fields, list, paragraph, section } from "./document.ts";
import { type Reported, sealsOf } from "./reported.ts";

export function verificationSections(run: Reported): Block[] {
  const [seal] = sealsOf(run);
  if (!seal) return [];
  const key = seal.key.class === "demo" ? "--demo-key" : "--public-key SIGNER.pub";
  const commands = run.runs.flatMap(({ name, prefix }) => {
    const folder = name ? `CASE/${name}` : "RUN";
    const first = run.findings.find(({ id }) => id.startsWith(prefix));
    return [
      `probative verify ${folder} ${key}`,
      `probative verify ${folder} ${key} --evidence EVIDENCE`,
      ...first ? [`probative trace ${folder} ${first.id.slice(prefix.length)}`] : [],
    ];
  });
  if (run.case) commands.unshift(`probative case verify CASE ${key} --head ${run.case.head}`);
  const hashes = run.runs.flatMap(({ name, sha256 }) =>
    sha256 ? [[code(sha256), name ? ` ${name}` : ""]] : []
  );
  return [
    ...section("How to verify", [
      paragraph(
        "Every finding is a signed file in the run's folder, and one signed seal covers them all. " +
          "Obtain the signer's public key by a route that you trust, not from this report. Then, offline:",
      ),
      { type: "commands", lines: commands },
      paragraph(
        code("verify"),
        " checks the seal, the audit log and each verdict. With ",
        code("--evidence"),
        " it also compares the hashes and the cited bytes, and derives the findings again. ",
        code("trace"),
        " follows one finding down to its bytes.",
      ),
      fields([
        ["Public key", code(seal.public_key.replace(/-----.*?-----|\s/g, ""))],
        ["Hash of seal.json", ...hashes],
        [
          "Rule set",
          ...[...new Set(sealsOf(run).map(({ rule_set }) => rule_set))].filter(Boolean).map(code),
        ],
      ]),
    ]),
    ...section("Certificate of authenticity", [
      paragraph(
        "For the examiner to complete. It has no effect until it is signed. Strike out what you " +
          "cannot attest, and adapt the wording to your jurisdiction.",
      ),
      ...list([
        "I am qualified by training and experience to make this certificate.",
        "The evidence listed under Evidence and hashes is a true copy of what was received, and is identified by the SHA-256 values given there.",
        `The findings were produced from it by Probative, as the first page states, and sealed with key ${seal.key.id}.`,
        "I have verified the sealed run as described under How to verify, and this report states its findings and its gaps accurately.",
        "I declare that the foregoing is true and correct.",
      ]),
      {
        type: "blanks",
        labels: [
          "Name",
          "Position and organisation",
          "Qualifications",
          "Place and date",
          "Signature",
        ],
      },
    ], true),
  ];
}
