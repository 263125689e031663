// @ts-types="@modelcontextprotocol/sdk/shared/protocol"
import { Protocol } from "@modelcontextprotocol/sdk/shared/protocol.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import type { Notification, Request, Result } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

type Handlers = Record<string, (value: unknown, signal: AbortSignal) => unknown>;

/** Requests and notifications of our own, between the clerk and the agent. */
interface Channel {
  ask(method: string, value?: unknown, signal?: AbortSignal): Promise<unknown>;
  tell(method: string, value: unknown): void;
}

const PREFIX = "probative/";
/** The SDK's transport slows with the square of a message's length, and refuses 10 MiB. */
const PART_LENGTH = 128 * 1024;
/** The bounds on time are the run's own, so the SDK's is set to the most that a timer takes. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** The end of a value's JSON. Any parts before it were sent ahead under the same id. */
const Parcel = z.object({ id: z.number(), text: z.string() });
type Parcel = z.infer<typeof Parcel>;

/**
 * One end of the connection. Both are this program, so they have no capabilities to agree on, and
 * need not load the schema validator that comes with the SDK's client and server.
 */
export class Peer extends Protocol<Request, Notification, Result> {
  protected assertCapabilityForMethod(): void {}
  protected assertNotificationCapability(): void {}
  protected assertRequestHandlerCapability(): void {}
  protected assertTaskCapability(): void {}
  protected assertTaskHandlerCapability(): void {}
}

/** Carries JSON values of any size over the connection, in either direction. */
export function openChannel(peer: Peer, handlers: Handlers): Channel {
  const arrived = new Map<number, string[]>();
  let sent = 0;

  async function pack(value: unknown): Promise<Parcel> {
    const id = sent++;
    const json = JSON.stringify(value ?? null);
    let at = 0;
    for (; json.length - at > PART_LENGTH; at += PART_LENGTH) {
      const params = { id, text: json.slice(at, at + PART_LENGTH) };
      await peer.notification({ method: `${PREFIX}part`, params });
    }
    return { id, text: json.slice(at) };
  }

  function unpack(parcel: unknown): unknown {
    const { id, text } = Parcel.parse(parcel);
    const parts = arrived.get(id) ?? [];
    arrived.delete(id);
    return JSON.parse(parts.join("") + text);
  }

  function handle(method: string, params: unknown, signal: AbortSignal): unknown {
    const name = method.slice(PREFIX.length);
    if (!Object.hasOwn(handlers, name)) throw new Error(`There is no method ${method}`);
    return handlers[name](unpack(params), signal);
  }

  peer.fallbackRequestHandler = async ({ method, params }, { signal }) =>
    pack(await handle(method, params, signal));
  peer.fallbackNotificationHandler = async ({ method, params }) => {
    if (method === `${PREFIX}part`) {
      const { id, text } = Parcel.parse(params);
      arrived.getOrInsert(id, []).push(text);
    } else await handle(method, params, new AbortController().signal);
  };

  return {
    async ask(method: string, value?: unknown, signal?: AbortSignal): Promise<unknown> {
      const request = { method: PREFIX + method, params: await pack(value) };
      const reply = await peer.request(request, Parcel, { timeout: NO_TIMEOUT, signal })
        .catch((cause: Error) => {
          // The other side's own words are what the user is shown.
          throw new Error(cause.message.replace(/^(MCP error -?\d+: )+/, ""), { cause });
        });
      return unpack(reply);
    },
    tell(method: string, value: unknown): void {
      // Nothing rests on a notification, and a closed connection shows in the next request.
      pack(value).then((params) => peer.notification({ method: PREFIX + method, params }))
        .catch(() => {});
    },
  };
}
