// Sigma's taxonomy: which events a `logsource` means, and what their fields are called there.
import type { EventType, LogEvent } from "../evtx/event.ts";
import { ForeignRule, UnsupportedRule } from "./expression.ts";
import { encodedScript, plainCommand } from "./plain_command.ts";

/** Reads a field that an event lacks, from the event or from its other mapped fields. */
type Derive = (event: LogEvent, field: (name: string) => string | undefined) => string | undefined;

/** One place where a log source's events are found. */
export interface Route {
  /** In lower case. Without it, every channel. */
  channel?: string;
  ids?: number[];
  /** For categories that share an event id. */
  only?(event: LogEvent): boolean;
  fields?: Map<string, Derive>;
}

export const SECURITY = "security";
export const SYSMON = "microsoft-windows-sysmon/operational";
const DEFENDER = "microsoft-windows-windows defender/operational";
const POWERSHELL = ["microsoft-windows-powershell/operational", "powershellcore/operational"];
const CLASSIC_POWERSHELL = "windows powershell";

/** The types of a process that no log recorded, such as one found in memory. */
export const WINDOWS_PROCESS: EventType = { channel: "<windows process>", provider: "", id: 1 };
export const LINUX_PROCESS: EventType = { channel: "<linux process>", provider: "", id: 1 };

const INTEGRITY = new Map(Object.entries({
  "S-1-16-0": "Untrusted",
  "S-1-16-4096": "Low",
  "S-1-16-8192": "Medium",
  "S-1-16-12288": "High",
  "S-1-16-16384": "System",
}));

function commandIn(name: string): Map<string, Derive> {
  return new Map<string, Derive>([
    ["PlainCommand", (_, field) => plainCommand(field(name) ?? "")],
    ["EncodedCommand", (_, field) => encodedScript(field(name) ?? "")],
  ]);
}

const decimal = (hex?: string): string | undefined => hex && String(Number(hex));
const PROCESS = commandIn("CommandLine");

/** The classic PowerShell log keeps its values as lines of one text. */
const CLASSIC = new Map<string, Derive>([
  ...commandIn("Data"),
  ...["HostName", "HostVersion", "HostApplication", "EngineVersion", "ProviderName", "CommandLine"]
    .map((name): [string, Derive] => {
      const line = new RegExp(`^\\t?${name}=(.*)`, "m");
      return [name, (_, field) => line.exec(field("Data") ?? "")?.[1]];
    }),
]);

/** Event 4688, under the names that Sysmon gives the same facts. */
const AUDITED_PROCESS = new Map<string, Derive>([
  ...PROCESS,
  ["Image", (event) => event.field("NewProcessName")],
  ["ParentImage", (event) => event.field("ParentProcessName")],
  ["ProcessId", (event) => decimal(event.field("NewProcessId"))],
  ["ParentProcessId", (event) => decimal(event.field("ProcessId"))],
  ["LogonId", (event) => event.field(`${ownerOf(event)}LogonId`)],
  ["IntegrityLevel", (event) => INTEGRITY.get(event.field("MandatoryLabel") ?? "")],
  ["User", processUser],
]);

/** `Target` is filled in only when the new process runs as someone other than its creator. */
function ownerOf(event: LogEvent): string {
  return (event.field("TargetUserName") || "-") === "-" ? "Subject" : "Target";
}

/** The account of the process that event 4688 records, as Sysmon spells it. */
export function processUser(event: LogEvent): string | undefined {
  const owner = ownerOf(event);
  if (event.field(`${owner}UserSid`) === "S-1-5-18") return "NT AUTHORITY\\SYSTEM";
  const [domain, name] = [event.field(`${owner}DomainName`), event.field(`${owner}UserName`)];
  return name && (domain ? `${domain}\\${name}` : name);
}

const DETECTED_MALWARE = new Map<string, Derive>([
  ["Signature", (event) => event.field("Threat Name")],
  // Defender puts the kind of thing first, as in `file:_C:\a.exe`.
  ["Filename", (event) => event.field("Path")?.replace(/^\w+:_/, "")],
]);

const sysmon = (...ids: number[]): Route[] => [{ channel: SYSMON, ids }];
const registry = (action: string): Route[] => [
  { channel: SYSMON, ids: [12], only: (event) => !!event.field("EventType")?.startsWith(action) },
];

const CATEGORIES = new Map<string, Route[]>(Object.entries({
  process_creation: [
    { channel: SYSMON, ids: [1], fields: PROCESS },
    { channel: SECURITY, ids: [4688], fields: AUDITED_PROCESS },
    { channel: WINDOWS_PROCESS.channel, fields: PROCESS },
  ],
  // Not in Sigma's taxonomy: it lets one rule cover both events that record a new service.
  service_installation: [
    { channel: "system", ids: [7045], fields: commandIn("ImagePath") },
    {
      channel: SECURITY,
      ids: [4697],
      fields: commandIn("ImagePath").set("ImagePath", (event) => event.field("ServiceFileName")),
    },
  ],
  antivirus: [{ channel: DEFENDER, ids: [1006, 1015, 1116], fields: DETECTED_MALWARE }],
  file_change: sysmon(2),
  network_connection: sysmon(3),
  sysmon_status: sysmon(4, 16),
  process_termination: sysmon(5),
  driver_load: sysmon(6),
  image_load: sysmon(7),
  create_remote_thread: sysmon(8),
  raw_access_thread: sysmon(9),
  process_access: sysmon(10),
  file_event: sysmon(11),
  registry_event: sysmon(12, 13, 14),
  registry_add: registry("Create"),
  registry_delete: registry("Delete"),
  registry_set: sysmon(13),
  registry_rename: sysmon(14),
  create_stream_hash: sysmon(15),
  pipe_created: sysmon(17, 18),
  wmi_event: sysmon(19, 20, 21),
  dns_query: sysmon(22),
  file_delete: sysmon(23, 26),
  clipboard_capture: sysmon(24),
  process_tampering: sysmon(25),
  file_delete_detected: sysmon(26),
  file_block_executable: sysmon(27),
  file_block_shredding: sysmon(28),
  file_executable_detected: sysmon(29),
  sysmon_error: sysmon(255),
  ps_module: POWERSHELL.map((channel) => ({ channel, ids: [4103] })),
  ps_script: POWERSHELL.map((channel) => ({
    channel,
    ids: [4104],
    fields: commandIn("ScriptBlockText"),
  })),
  ps_classic_start: [{ channel: CLASSIC_POWERSHELL, ids: [400], fields: CLASSIC }],
  ps_classic_provider_start: [{ channel: CLASSIC_POWERSHELL, ids: [600], fields: CLASSIC }],
  ps_classic_script: [{ channel: CLASSIC_POWERSHELL, ids: [800], fields: CLASSIC }],
}));

const windows = (...names: string[]): string[] => names.map((name) => `microsoft-windows-${name}`);

const SERVICE_BUS = ["", "/admin", "/operational"].map((log) =>
  `microsoft-servicebus-client${log}`
);

const CHANNELS: Record<string, string[]> = {
  "application": ["application"],
  "security": [SECURITY],
  "system": ["system"],
  "sysmon": [SYSMON],
  "powershell": POWERSHELL,
  "powershell-classic": [CLASSIC_POWERSHELL],
  "application-experience": windows(
    "application-experience/program-telemetry",
    "application-experience/program-compatibility-assistant",
  ),
  "applocker": windows(
    "applocker/exe and dll",
    "applocker/msi and script",
    "applocker/packaged app-deployment",
    "applocker/packaged app-execution",
  ),
  "appmodel-runtime": windows("appmodel-runtime/admin"),
  "appxdeployment-server": windows("appxdeploymentserver/operational"),
  "appxpackaging-om": windows("appxpackaging/operational"),
  "bitlocker": windows("bitlocker/bitlocker management"),
  "bits-client": windows("bits-client/operational"),
  "capi2": windows("capi2/operational"),
  "certificateservicesclient-lifecycle-system": windows(
    "certificateservicesclient-lifecycle-system/operational",
  ),
  "codeintegrity-operational": windows("codeintegrity/operational"),
  "dhcp": windows("dhcp-server/operational"),
  "diagnosis-scripted": windows("diagnosis-scripted/operational"),
  "dns-client": windows("dns client events/operational", "dns-client/operational"),
  "dns-server": ["dns server"],
  "dns-server-analytic": windows("dns-server/analytical", "dnsserver/analytical"),
  "dns-server-audit": windows("dns-server/audit", "dnsserver/audit"),
  "driver-framework": windows("driverframeworks-usermode/operational"),
  "firewall-as": windows("windows firewall with advanced security/firewall"),
  "hyper-v-worker": windows("hyper-v-worker", "hyper-v-worker-admin", "hyper-v-worker-operational"),
  "iis-configuration": ["microsoft-iis-configuration/operational"],
  "kernel-event-tracing": windows("kernel-eventtracing", "kernel-eventtracing/admin"),
  "kernel-shimengine": windows("kernel-shimengine/operational", "kernel-shimengine/diagnostic"),
  "ldap": windows("ldap-client/debug"),
  "ldap_debug": windows("ldap-client/debug"),
  "lsa-server": windows("lsa/operational"),
  "microsoft-servicebus-client": SERVICE_BUS,
  "msexchange-management": ["msexchange management"],
  "ntfs": windows("ntfs/operational"),
  "ntlm": windows("ntlm/operational"),
  "openssh": ["openssh/operational"],
  "printservice-admin": windows("printservice/admin"),
  "printservice-operational": windows("printservice/operational"),
  "security-mitigations": windows(
    "security-mitigations/kernelmode",
    "security-mitigations/usermode",
    "security-mitigations/kernel mode",
    "security-mitigations/user mode",
  ),
  "sense": windows("sense/operational"),
  "servicebus-client": SERVICE_BUS,
  "shell-core": windows("shell-core/operational"),
  "smbclient-connectivity": windows("smbclient/connectivity"),
  "smbclient-security": windows("smbclient/security"),
  "smbserver-connectivity": windows("smbserver/connectivity"),
  "taskscheduler": windows("taskscheduler/operational"),
  "terminalservices-localsessionmanager": windows(
    "terminalservices-localsessionmanager/operational",
  ),
  "vhdmp": windows("vhdmp/operational", "vhdmp-operational"),
  "windefend": [DEFENDER],
  "wmi": windows("wmi-activity/operational"),
};
const SERVICES = new Map(
  Object.entries(CHANNELS).map(([name, all]) => [name, all.map((channel) => ({ channel }))]),
);
const EVERY_CHANNEL: Route[] = [{}];
const LINUX: Route[] = [{ channel: LINUX_PROCESS.channel, fields: PROCESS }];

/** The taxonomy's other products. One that is not listed may be a misspelling of Windows. */
const OTHER_PRODUCTS = `
  aws azure bitbucket cisco django fortigate fortios gcp github google_workspace huawei juniper jvm
  kubernetes linux m365 macos modsecurity nodejs okta onelogin opencanary paloalto python qualys
  rpc_firewall ruby_on_rails spring sql velocity zeek`.trim().split(/\s+/);
/** Its sources that name no product, and those of Windows that a live trace or a text file has. */
const IN_NO_EVENT_LOG = [
  ...["apache", "database", "dns", "firewall", "netflow", "nginx", "proxy", "webserver"],
  ...["windows/file_access", "windows/file_rename", "windows/iis"],
];

interface LogSource {
  product?: string | null;
  category?: string | null;
  service?: string | null;
}

export function routesOf(source: LogSource): Route[] {
  const [product, category, service] = [source.product, source.category, source.service]
    .map((name) => name?.toLowerCase());
  if (product === "linux" && category === "process_creation") return LINUX;
  const inService = service ? SERVICES.get(service) : product ? EVERY_CHANNEL : undefined;
  const isInService = ({ channel }: Route): boolean =>
    !service || !!inService?.some((route) => route.channel === channel);
  const routes = category ? CATEGORIES.get(category)?.filter(isInService) : inService;
  if (routes?.length && (product ?? "windows") === "windows") return routes;
  const spelled = [product, category, service].filter(Boolean).join("/");
  if (OTHER_PRODUCTS.includes(product ?? "") || IN_NO_EVENT_LOG.includes(spelled)) {
    throw new ForeignRule(`its log source (${spelled}) is in no Windows event log`);
  }
  throw new UnsupportedRule(`its log source (${spelled || "none"}) is not known`);
}

export function leadsTo(route: Route, type: EventType): boolean {
  const channel = type.channel.toLowerCase();
  const isLog = type !== WINDOWS_PROCESS && type !== LINUX_PROCESS;
  return (route.channel ? route.channel === channel : isLog) &&
    (route.ids?.includes(type.id) ?? true);
}

export function categoryRouteOf(type: EventType): Route | undefined {
  return [...CATEGORIES.values(), LINUX].flat().find((route) => leadsTo(route, type));
}
