import { Buffer } from "node:buffer";

export interface MessageSpec {
  time: string;
  from: string;
  to: string;
  subject: string;
  text?: string;
  /** Further fields, such as `Reply-To`. */
  fields?: Record<string, string>;
  /** A server's stamp and its DMARC result. Sent mail has neither. */
  received?: "pass" | "fail";
  attachments?: Record<string, Uint8Array | string>;
}

const BOUNDARY = "------------5f0c1d7e9b3a";

export function writeMessage(spec: MessageSpec): string {
  const date = new Date(spec.time).toUTCString().replace("GMT", "+0000");
  const stamps = spec.received && {
    "Received": `from relay.example.net by mx.example.com with ESMTPS;\r\n\t${date}`,
    "Authentication-Results": `mx.example.com; dmarc=${spec.received}`,
  };
  const fields = { From: spec.from, To: spec.to, Subject: spec.subject, Date: date };
  const header = Object.entries({ ...stamps, ...fields, ...spec.fields, "MIME-Version": "1.0" })
    .map(([name, value]) => `${name}: ${value}\r\n`).join("");
  const text = `Content-Type: text/plain; charset=UTF-8\r\n\r\n${spec.text ?? "Regards."}\r\n`;
  if (!spec.attachments) return header + text;
  const files = Object.entries(spec.attachments).map(([name, content]) =>
    "Content-Type: application/octet-stream\r\nContent-Transfer-Encoding: base64\r\n" +
    `Content-Disposition: attachment; filename="${name}"\r\n\r\n` +
    `${Buffer.from(content).toString("base64").replace(/.{76}/g, "$&\r\n")}\r\n`
  );
  return `${header}Content-Type: multipart/mixed;\r\n boundary="${BOUNDARY}"\r\n\r\n` +
    `${[text, ...files].map((part) => `--${BOUNDARY}\r\n${part}`).join("")}--${BOUNDARY}--\r\n`;
}

/** As Thunderbird writes a folder. */
export function writeMbox(messages: MessageSpec[]): string {
  return messages.map((spec) =>
    `From - ${new Date(spec.time).toUTCString()}\r\nX-Mozilla-Status: 0001\r\n` +
    `${writeMessage(spec).replace(/^>*From /gm, ">$&")}\r\n`
  ).join("");
}
