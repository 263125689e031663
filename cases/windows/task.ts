import { wide } from "./fields.ts";

export interface TaskSpec {
  /** `\Vendor\Updater`. Windows keeps it at that path under `Windows\System32\Tasks`. */
  uri: string;
  program: string;
  arguments?: string;
  author?: string;
  /** Local time, with no zone. */
  registered?: string;
  /** The account, by default SYSTEM. */
  user?: string;
  trigger?: "LogonTrigger" | "BootTrigger";
  hidden?: boolean;
}

/** A task's definition as the scheduler stores it, in UTF-16. */
export function writeTask(spec: TaskSpec): Uint8Array {
  const element = (name: string, text?: string): string =>
    text
      ? `<${name}>${
        text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
      }</${name}>`
      : "";
  const xml = `\ufeff<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    ${element("Date", spec.registered)}${element("Author", spec.author)}${element("URI", spec.uri)}
  </RegistrationInfo>
  <Triggers><${spec.trigger ?? "LogonTrigger"} /></Triggers>
  <Principals>
    <Principal id="Author">${element("UserId", spec.user ?? "S-1-5-18")}</Principal>
  </Principals>
  <Settings><Enabled>true</Enabled><Hidden>${spec.hidden ?? false}</Hidden></Settings>
  <Actions Context="Author">
    <Exec>${element("Command", spec.program)}${element("Arguments", spec.arguments)}</Exec>
  </Actions>
</Task>`;
  return wide(xml.replaceAll("\n", "\r\n"));
}
