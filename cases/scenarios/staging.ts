import type { LinkSpec } from "../windows/lnk.ts";
import { usbDrive } from "../windows/registry.ts";
import type { Scenario } from "./scenario.ts";
import { HOME, onWorkstation, type Workstation } from "./workstation.ts";

const STICK = { removable: true, serial: "5C3A91F0" };
const DOCUMENTS = ["prices.xlsx", "customers.csv", "roadmap.pptx"].map((name, index) => ({
  name,
  size: 4000 + 731 * index,
  created: `2023-0${index + 1}-14T10:21:07.1200345Z`,
  modified: `2023-1${index}-02T15:44:31.5512877Z`,
}));

/** Opens each document where it has long been, and then has `copy` put it somewhere else. */
function copyFrom(
  pc: Workstation,
  folder: string,
  where: Partial<LinkSpec>,
  copy: (one: typeof DOCUMENTS[0]) => unknown,
): void {
  pc.system.push(...usbDrive({ serial: "4C530001", drive: "E:", connected: pc.now }));
  for (const one of DOCUMENTS) {
    pc.open({ ...one, ...where, path: `${folder}\\${one.name}` });
    copy(one);
  }
}

function copyTo(pc: Workstation, folder: string): (one: typeof DOCUMENTS[0]) => unknown {
  return ({ name, size, modified }) => pc.disk.copyIn(`${folder}\\${name}`, size, { modified });
}

export const scenarios: Scenario[] = [
  onWorkstation({
    name: "staging, on a USB drive",
    write(pc) {
      copyFrom(
        pc,
        "\\\\files\\sales",
        {},
        (one) => pc.open({ ...one, ...STICK, path: `E:\\${one.name}`, created: pc.now }),
      );
      return [{ kind: "staging", subject: { destination: /5C3A91F0/i }, verdict: "confirmed" }];
    },
    twin: (pc) => copyFrom(pc, "E:", STICK, copyTo(pc, `${HOME}\\Documents`)),
  }),
  onWorkstation({
    name: "staging, in a public folder",
    write(pc) {
      copyFrom(pc, "\\\\files\\sales", {}, copyTo(pc, "\\Users\\Public\\Music\\x"));
      return [{
        kind: "staging",
        subject: { destination: "\\Users\\Public\\Music\\x" },
        verdict: "confirmed",
      }];
    },
    twin: (pc) => copyFrom(pc, "\\\\files\\sales", {}, copyTo(pc, `${HOME}\\Documents`)),
  }),
];
