// The built page in Chromium, served from this process.

import { strictEqual } from "node:assert";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, resolve } from "node:path";
import { after } from "node:test";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";

export const REPO = resolve(import.meta.dirname, "../../..");
export const SITE = join(REPO, "web/build/site");
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

const server = createServer((request, response) => {
  const name = request.url === "/" ? "/index.html" : (request.url ?? "");
  readFile(join(SITE, name)).then(
    (bytes) => response.writeHead(200, { "content-type": TYPES[extname(name)] }).end(bytes),
    () => response.writeHead(404).end(),
  );
}).listen(0, "127.0.0.1");
await once(server, "listening");

export const ORIGIN = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
const faults: string[] = [];

after(async () => {
  await browser.close();
  server.close();
  strictEqual(faults.join("\n"), "");
});

/** A fresh visit. A request to another origin, a dialog or an uncaught error fails the run. */
export async function visit(address = ORIGIN, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext(options);
  context.on("request", (request) => {
    if (!request.url().startsWith(`${ORIGIN}/`)) {
      faults.push(`a request to ${request.url()}`);
    }
  });
  const page = await context.newPage();
  page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(address);
  await shown(page);
  return page;
}

/** The result's text, once the latest question has its answer. */
export async function shown(page: Page): Promise<string> {
  return await page.locator("#result[aria-busy=false]").innerText();
}

export async function type(page: Page, text: string): Promise<string> {
  await page.locator("#input").fill(text);
  return await shown(page);
}

export async function press(page: Page, name: string): Promise<string> {
  await page.getByRole("button", { name }).first().click();
  return await shown(page);
}

/** All that a shell command prints, with the native `oopscope` and no JDK. */
export function run(command: string, folder = REPO): string {
  const env = { PATH: join(REPO, "target/debug"), COLUMNS: "1000" };
  const { stdout, stderr } = spawnSync(command, { shell: "/bin/sh", cwd: folder, env, encoding: "utf8" });
  return stdout + stderr;
}
