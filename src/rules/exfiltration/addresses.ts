import type { Heading } from "../../formats/mail/heading.ts";
import { isPersonal } from "../../tools/browser/services.ts";

/** A name in Exchange's directory starts with its organisation. */
const domainOf = (address: string): string =>
  /^\/o=[^/]*/.exec(address)?.[0] ?? address.slice(address.lastIndexOf("@") + 1);

/** Whether two addresses are one, or of one organisation. A public mail service is not one. */
export function areColleagues(a: string, b: string): boolean {
  const [shorter, longer] = [a, b].map(domainOf).sort((x, y) => x.length - y.length);
  return a === b || (!isPersonal(a) && `.${longer}`.endsWith(`.${shorter}`));
}

/** The reply addresses that lead away from the sender's organisation and from the recipients. */
export function strangeReplies({ from, reply_to, to }: Heading): string[] {
  return reply_to.filter((reply) => from && !areColleagues(from, reply) && !to.includes(reply));
}
