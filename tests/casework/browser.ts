import { chromium } from "playwright-core";
import { which } from "../support/needs.ts";
import { probativeCommand } from "../support/cli.ts";

/** The real `review` command, until the end of the block. */
export async function reviewServer(...args: string[]) {
  const child = probativeCommand(["review", "--by", "Dana", ...args]).spawn();
  const complaint = new Response(child.stderr).text();
  const reader = child.stdout.getReader();
  const url = new TextDecoder().decode((await reader.read()).value).trim();
  await reader.cancel();
  if (!url) throw new Error(await complaint);
  return {
    url,
    async [Symbol.asyncDispose]() {
      child.kill("SIGINT");
      await Promise.all([child.status, complaint]);
    },
  };
}

/** A page in the installed Chromium, with all that it asked for and complained of. */
export async function openBrowser() {
  const browser = await chromium.launch({
    executablePath: which("chromium"),
    args: [
      ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
      ...["--disable-component-update", "--disable-sync"],
    ],
  });
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  const [requests, complaints]: string[][] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  return {
    page,
    requests,
    complaints,
    /** Waits until an element holds this text. */
    sees: (selector: string, hasText: string | RegExp) =>
      page.locator(selector, { hasText }).first().waitFor(),
    [Symbol.asyncDispose]: () => browser.close(),
  };
}
