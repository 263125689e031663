import { Redis, type RedisOptions } from "ioredis";

interface Connection {
  client: Redis;
  /** Its host and port. Unlike the URL, this can be shown. */
  address: string;
}

const SCHEME = /^(redis|valkey)(s?):$/;
const RECONNECT_MS = 1000;

/** A first failure is an error. Once connected, commands wait for the server to come back. */
export async function connect(url: string): Promise<Connection> {
  const options = optionsOf(url);
  const address = `${options.host}:${options.port}`;
  let connected = false;
  const client = new Redis({
    ...options,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => connected ? RECONNECT_MS : null,
  });
  let cause: string | undefined;
  client.on("error", (error: Error) => cause ??= error.message);
  try {
    await client.connect();
    if (cause) throw new Error(cause);
  } catch (error) {
    client.disconnect();
    // Not as a `cause`: an error from logging in holds the password.
    throw new Error(`Cannot use the queue at ${address}: ${cause ?? (error as Error).message}`);
  }
  connected = true;
  return { client, address };
}

function optionsOf(text: string): RedisOptions {
  const url = URL.parse(text);
  const scheme = SCHEME.exec(url?.protocol ?? "");
  // A `/`, `?` or `#` in a password would make part of it pass for the address, which is shown.
  const ends = url && /^\/?\d*$/.test(url.pathname + url.search + url.hash);
  if (!url?.hostname || !scheme || !ends || /%(?![0-9a-f]{2})/i.test(text)) {
    throw new Error(
      "The queue's URL must be redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS. " +
        "Percent-encode any / ? # or % in the password.",
    );
  }
  return {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    username: decodeURIComponent(url.username) || undefined,
    password: decodeURIComponent(url.password) || undefined,
    tls: scheme[2] ? {} : undefined,
  };
}
