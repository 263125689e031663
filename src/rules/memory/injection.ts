import { precedes } from "../../formats/time.ts";
import { comparablePath } from "../../formats/windows_path.ts";
import { logEvent } from "../../tools/events/observed.ts";
import { listEvents } from "../../tools/events/tools.ts";
import { isDropped } from "../../tools/host/places.ts";
import { loadedModule, region } from "../../tools/memory/observations.ts";
import { memoryModules, memoryRegions } from "../../tools/memory/tools.ts";
import type { Observed } from "../../tools/observation.ts";
import { type CheckSpec, defineRule, holds, refuted, type Rule, untestable } from "../rule.ts";
import { isNamed, keyOf, nameOf, newerFile, type ProcessLead, spoken, subjectOf } from "./ties.ts";

type Region = Observed<typeof region>;

interface Injected extends ProcessLead {
  regions: Region[];
}

const MAX_CITED = 10;
/** Programs that compile or emulate code as they run. */
const COMPILERS = `powershell powershell_ise pwsh dotnet w3wp devenv java javaw node deno bun luajit
  pypy pypy3 chrome chromium msedge msedgewebview2 brave opera firefox firefox-esr thunderbird
  iexplore teams ms-teams slack discord code electron searchapp searchui searchhost smartscreen
  msmpeng gnome-shell gjs qemu-system-x86_64`.split(/\s+/);
/** Libraries that do so in whichever program loads them. */
const RUNTIMES = "clr clrjit coreclr mscorwks jvm chakra jscript9 libcef node xul vbe7 mpengine"
  .split(" ")
  .map((name) => `${name}.dll`);
/** Programs of Windows that host no runtime. Intruders start them to load .NET tools into. */
const NATIVE = "notepad calc rundll32 werfault gpupdate lsass winlogon spoolsv svchost".split(" ");
/** `cld`, then a call or an aligned stack: how position-independent loaders open, and no compiler. */
const LOADER = /^fc(e8|488[13]e4f0)/;

function isImage({ head }: Region): boolean {
  return /^(4d5a|7f454c46)/.test(head);
}

/** libffi's closures, which most Python services have, start with `lea r10, [rip - 7]` and a jump. */
function isClosure({ head, start, end }: Region): boolean {
  return /^(..)*4c8d15f[59]ffffffff25/.test(head) && BigInt(end) - BigInt(start) <= 4096n;
}

const remoteThread: CheckSpec<Injected> = {
  id: "remote-thread",
  role: "establish",
  question: "Did Sysmon see another process start a thread inside one of these regions?",
  ask: (leads, scope) =>
    scope.providing(logEvent).length === 0 ? [] : [listEvents.call({
      host: scope.host,
      event_ids: [8],
      where: { TargetProcessId: leads.map(({ process }) => String(process.pid)) },
    })],
  settle({ process, regions }, facts) {
    for (const event of facts.of(logEvent)) {
      const { TargetProcessId, TargetImage = "", SourceImage, StartAddress = "" } = event.fields;
      const isOwn = Number(TargetProcessId) === process.pid &&
        isNamed(process, [nameOf({ path: TargetImage })]) && !precedes(event.time, process.time, 1);
      if (!isOwn || !/^0x[\da-f]+$/i.test(StartAddress)) continue;
      const at = BigInt(StartAddress);
      const hit = regions.find(({ start, end }) => BigInt(start) <= at && at <= BigInt(end));
      if (hit) return holds(`${SourceImage} started a thread at ${StartAddress}.`, event, hit);
    }
    return untestable("No event in the evidence records one.");
  },
};

const unlistedImage: CheckSpec<Injected> = {
  id: "unlisted-image",
  role: "establish",
  question: "Does a region hold a program that the process's loader does not list?",
  applies: ({ regions }) => regions.some(isImage),
  ask: (_leads, { host }) => [memoryModules.call({ host })],
  settle({ process, regions }, facts) {
    if (isNamed(process, ["msmpeng"])) return untestable("Defender unpacks programs to scan them.");
    const modules = facts.where(loadedModule, keyOf, keyOf(regions[0]));
    if (modules.length === 0) return untestable("The evidence has no list of its modules.");
    const images = regions.filter(isImage);
    const unlisted = images.find(({ start }) => !modules.some(({ base }) => base === start));
    return unlisted
      ? holds(
        `None of its ${modules.length} modules is at ${unlisted.start}.`,
        unlisted,
        modules[0],
      )
      : refuted("Each is a module that the loader lists.", ...images.slice(0, MAX_CITED));
  },
};

const compiled: CheckSpec<Injected> = {
  id: "jit",
  role: "explain",
  question: "Did a just-in-time compiler or a runtime in the process write the code?",
  after: [remoteThread.id],
  ask: (_leads, { host }) => [memoryModules.call({ host, names: RUNTIMES })],
  settle({ process, regions }, facts, settled) {
    const thread = settled.get(remoteThread.id);
    if (thread?.result === "holds") return refuted(thread.reason, ...thread.observations);
    const alien = regions.find((one) => isImage(one) || LOADER.test(one.head));
    if (alien) {
      const what = isImage(alien) ? "a program's header" : "a loader's first instructions";
      return refuted(`${alien.start} starts with ${what}, which no compiler emits.`, alien);
    }
    if (regions.every(isClosure)) return holds("It is libffi's page of closures.", regions[0]);
    if (isDropped(comparablePath(process.path))) {
      return untestable("The program lies where no runtime is installed.", regions[0]);
    }
    const [runtime] = facts.where(loadedModule, keyOf, keyOf(regions[0]));
    if (runtime && isNamed(process, NATIVE)) {
      return untestable(`It has loaded ${runtime.path}, which it has no use for.`, runtime);
    }
    if (runtime) return holds(`The process has loaded ${runtime.path}.`, runtime, regions[0]);
    return isNamed(process, COMPILERS)
      ? holds(`${process.name} compiles code as it runs.`, regions[0])
      : untestable("No compiler that is known here is seen in the process.", regions[0]);
  },
};

const productsHook: CheckSpec<Injected> = {
  id: "product-hook",
  role: "explain",
  question: "Did a security product, an overlay or the program's own packer put the code there?",
  after: [remoteThread.id],
  settle(_lead, _facts, settled) {
    const event = settled.get(remoteThread.id)?.observations.find(logEvent.is);
    if (!event) return untestable("Nothing records what wrote the code.");
    const { SourceImage = "" } = event.fields;
    return isDropped(comparablePath(SourceImage))
      ? refuted(`It came from ${SourceImage}, where no product is installed.`, event)
      : untestable(`It came from ${SourceImage}, which may be such a product.`, event);
  },
};

/** A process has executable memory that no file backs. Alone, that is only a sign. */
export const injection: Rule = defineRule<Injected>({
  id: "memory.injection",
  kind: "process-injection",
  techniques: ["T1055"],
  analyst: "memory",
  scope: "host",
  survey: (scope) => scope.has("memory") ? [memoryRegions.call({ host: scope.host })] : [],
  raise: (facts) =>
    [...Map.groupBy(facts.of(region), keyOf)].map(([key, found]) => {
      const regions = found.toSorted((a, b) => Number(isImage(b)) - Number(isImage(a)));
      const [{ pid, name, path, started }] = regions;
      const process = { pid, name, path, time: started };
      return { key, observations: regions.slice(0, MAX_CITED), process, regions };
    }),
  checks: [remoteThread, unlistedImage, compiled, productsHook, newerFile],
  describe(lead, settled) {
    const hasImage = lead.regions.some(isImage);
    const thread = settled.get(remoteThread.id)?.observations.find(logEvent.is);
    const mapped = lead.regions.every((one) => one.mapped) && lead.regions[0].mapped;
    const isBlank = lead.regions.every(({ head }) => /^0*$/.test(head));
    return {
      title: `${spoken(lead.process)} has ${hasImage ? "a program in " : ""}executable memory ` +
        `that ${mapped ? `is writable or changed, in ${mapped}` : "no file backs"}${
          thread ? `, where ${thread.fields.SourceImage} started a thread` : ""
        }`,
      techniques: hasImage ? ["T1055", "T1620"] : ["T1055"],
      severity: hasImage || thread ? "high" : isBlank ? "low" : "medium",
      subject: subjectOf(lead, settled),
      time: thread?.time ?? null,
      members: lead.regions.map(({ start, end, protection, head }) => (
        { start, end, protection, head: head.slice(0, 32) }
      )),
    };
  },
});
