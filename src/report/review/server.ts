// The review page's server. Only a browser on this machine that has the link gets an answer.
import { join } from "node:path";
import { type Context, Hono, type Next } from "hono";
import { z } from "zod";
import { sha256 } from "../../crypto/digest.ts";
import { attempt, causeOf } from "../../custody/files.ts";
import { harmless } from "../terminal_text.ts";
import { bytesView, evidenceReader } from "./bytes.ts";
import { type DeskOptions, openDesk } from "./desk.ts";
import { caseView, findingView } from "./views.ts";

interface ReviewServer extends AsyncDisposable {
  /** With the token. */
  url: string;
}

const HEADERS = {
  // With Trusted Types required and no policy allowed, the page cannot turn text into markup.
  "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; " +
    "connect-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; " +
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
  "Cache-Control": "no-store",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

const PAGE = join(import.meta.dirname ?? ".", "page");
const TYPES: Record<string, string> = {
  html: "text/html; charset=utf-8",
  css: "text/css; charset=utf-8",
  js: "text/javascript; charset=utf-8",
  svg: "image/svg+xml",
};

const Ruling = z.strictObject({
  state: z.enum(["approved", "rejected"]),
  reason: z.string().max(10_000),
});

export function serveReview(name: string, options: DeskOptions & { port?: number }): ReviewServer {
  const desk = openDesk(name, options);
  const reader = evidenceReader(options);
  const token = crypto.getRandomValues(new Uint8Array(16)).toHex();
  const finding = (c: Context) => desk.finding(c.req.param("run")!, c.req.param("id")!);

  const app = new Hono()
    .use((c, next) => admit(c, next, server.addr.port, token))
    .get("/:token/case", (c) => {
      const { held, review } = desk.current();
      const unchanged = c.req.query("head") === held.hashes.at(-1);
      return unchanged ? c.body(null, 204) : asText(c, caseView(held, review, desk.reviewer));
    })
    .get("/:token/findings/:run/:id", (c) => asText(c, findingView(finding(c))))
    .get("/:token/findings/:run/:id/bytes/:at", async (c) => {
      const { leaf, run } = finding(c);
      const item = desk.current().held.evidence.find(({ evidence }) => evidence === run.evidence)!;
      const quote = c.req.query("around") === undefined ? undefined : reader.of(item.path);
      return asText(c, await bytesView(leaf, Number(c.req.param("at")), quote));
    })
    .post("/:token/findings/:run/:id", async (c) => {
      const ruling = Ruling.parse(await c.req.json());
      desk.decide(finding(c), ruling);
      return c.body(null, 204);
    })
    .get("/:token/", (c) => c.body(pageFile("index.html"), 200, { "Content-Type": TYPES.html }))
    .onError((error, c) => c.text(harmless(causeOf(error)), 400));
  for (const { name } of Deno.readDirSync(PAGE)) {
    const type = TYPES[name.split(".").at(-1)!];
    app.get(`/:token/${name}`, (c) => c.body(pageFile(name), 200, { "Content-Type": type }));
  }

  const { port = 0 } = options;
  const server: Deno.HttpServer<Deno.NetAddr> = attempt(
    `listen on port ${port}`,
    () => Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, app.fetch),
  );
  return {
    url: `http://127.0.0.1:${server.addr.port}/${token}/`,
    [Symbol.asyncDispose]: () => server.shutdown().then(reader.close),
  };
}

/** Host stops a name that is made to resolve here, and Origin a request from another page. */
async function admit(
  c: Context,
  next: Next,
  port: number,
  token: string,
): Promise<Response | void> {
  for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
  const host = c.req.header("Host");
  const origin = c.req.header("Origin");
  const ours = [`127.0.0.1:${port}`, `localhost:${port}`].includes(host ?? "") &&
    (origin === undefined ? c.req.method === "GET" : origin === `http://${host}`);
  // Hashes are compared, so that the time taken says nothing of the token.
  if (ours && sha256(c.req.path.split("/")[1]) === sha256(token)) return await next();
  return c.text('Open the link that "probative review" printed.', 403);
}

/** JSON in which no string can reorder or hide anything. Views have no keys from the evidence. */
function asText(c: Context, view: object): Response {
  const json = JSON.stringify(view, (_, v) => typeof v === "string" ? harmless(v) : v);
  return c.body(json, 200, { "Content-Type": "application/json" });
}

function pageFile(name: string): string {
  return Deno.readTextFileSync(join(PAGE, name));
}
