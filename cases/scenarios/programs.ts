// Programs that hid: under a name, or by leaving less behind than they should.
import type { Scenario } from "./scenario.ts";
import { HOME, label, onWorkstation } from "./workstation.ts";

const STRAY = "\\Users\\Public\\scan.exe";
const TEMP = `${HOME}\\AppData\\Local\\Temp`;

export const scenarios: Scenario[] = [
  onWorkstation({
    name: "masquerading",
    write(pc) {
      const ran = [
        `${HOME}\\AppData\\Roaming\\svchost.exe`,
        "\\Windows\\System32\\scvhost.exe",
        `${HOME}\\Downloads\\invoice.pdf.exe`,
      ];
      for (const path of ran) pc.drop(path).run(path);
      pc.drop("\\Windows\\lsass.exe");
      return [
        ...ran.map((path) => label("confirmed", "masquerading", path)),
        label("anomaly", "masquerading", "\\Windows\\lsass.exe"),
      ];
    },
    twin(pc) {
      pc.drop("\\Windows\\WinSxS\\amd64_services-svchost_31bf3856ad364e35\\svchost.exe");
      pc.drop("\\Backups\\Laptop\\Windows\\System32\\lsass.exe");
      for (
        const path of [
          "\\Windows\\SysWOW64\\svchost.exe",
          "\\Windows\\explorer.exe",
          "\\Program Files\\Internet Explorer\\iexplore.exe",
        ]
      ) {
        pc.drop(path).run(path);
      }
    },
  }),
  onWorkstation({
    name: "missing prefetch",
    write(pc) {
      pc.drop(STRAY).run(STRAY).delete(pc.prefetchOf(STRAY));
      return [label("confirmed", "missing-prefetch", STRAY)];
    },
    twin: (pc) => void pc.drop(STRAY).run(STRAY).overlook(pc.prefetchOf(STRAY)),
  }),
  onWorkstation({
    name: "missing prefetch, with no $MFT",
    without: ["mft"],
    write(pc) {
      pc.drop(STRAY).run(STRAY).delete(pc.prefetchOf(STRAY));
      return [label("anomaly", "missing-prefetch", STRAY)];
    },
    twin: (pc) => void pc.drop(STRAY).run(STRAY),
  }),
  onWorkstation({
    name: "vanished program",
    write(pc) {
      pc.drop(STRAY).run(STRAY).delete(STRAY);
      return [label("confirmed", "vanished-program", STRAY)];
    },
    twin(pc) {
      for (
        const path of [
          `${TEMP}\\ViewerSetup.exe`,
          `${TEMP}\\is-4KQ1\\helper.exe`,
          `${HOME}\\Downloads\\viewer.exe`,
        ]
      ) {
        pc.drop(path).run(path).delete(path);
      }
    },
  }),
  onWorkstation({
    name: "Shimcache only",
    write(pc) {
      pc.drop(STRAY).notice(STRAY).delete(STRAY);
      return [label("anomaly", "shimcache-only", STRAY)];
    },
    twin(pc) {
      for (
        const path of [`${HOME}\\Downloads\\viewer.exe`, "\\Program Files\\Contoso\\repair.exe"]
      ) pc.drop(path).notice(path);
    },
  }),
];
