import { deepStrictEqual, doesNotMatch, match, ok, strictEqual } from "node:assert";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { ORIGIN, press, REPO, run, SITE, shown, type, visit } from "./site.js";

async function layoutPage(): Promise<Page> {
  const page = await visit();
  await press(page, "Lay out a class");
  return page;
}

async function markedLines(page: Page): Promise<string[]> {
  return await page.locator("#input").evaluate((it) => ["--first", "--count"].map((n) => it.style.getPropertyValue(n)));
}

async function commandOutput(page: Page): Promise<string> {
  return run(await page.locator("#command").innerText());
}

test("it opens on a timeline, and choosing a header shows it and marks its lines", async () => {
  const page = await visit();
  match(await shown(page), /0x00007fef3000a005 is biased/);
  match(await press(page, "line 12"), /hash\s+38-8\s+0x1f89ab83/);
  deepStrictEqual(await markedLines(page), ["11", "2"]);
});

test("a bit flips by the keyboard alone, and a word that is no header can be flipped back", async () => {
  const page = await visit();
  await type(page, "0x0000000000000001");
  await page.getByRole("button", { name: "bit 63," }).first().focus();
  for (const key of ["ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowLeft", "Enter"]) {
    await page.keyboard.press(key);
  }
  match(await shown(page), /0x0000000000000009 is unlocked.*age\s+6-3\s+1/s);
  match(await commandOutput(page), /0x0000000000000009 +unlocked/);
  await page.keyboard.press("Enter");
  match(await shown(page), /0x0000000000000001 is unlocked/);
  match(await press(page, "bit 63,"), /is no header/);
  match(await press(page, "bit 63,"), /0x0000000000000001 is unlocked/);
});

test("every paste fixture gives the same fields and problems as the command", async () => {
  const page = await visit();
  const folder = join(REPO, "fixtures/pastes");
  const squeezed = (text: string): string => text.replace(/\s+/g, " ");
  const names = readdirSync(folder).filter((name) => name.endsWith(".txt"));
  ok(names.length > 100);
  for (const name of names) {
    const bytes = readFileSync(join(folder, name));
    await type(page, new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes));
    const printed = squeezed(run(`oopscope decode --verbose ${name}`, folder));
    const errors = await page.locator("#result .error").allTextContents();
    strictEqual(errors.length, printed.split("error: ").length - 1, name);
    ok(
      errors.every((error) => printed.includes(squeezed(error))),
      name,
    );

    const fields: string[] = [];
    const steps = await page.locator(".timeline button").count();
    for (let step = 0; step < Math.max(steps, 1); step++) {
      if (steps > 0) {
        await page.locator(".timeline button").nth(step).dispatchEvent("click");
        await shown(page);
      }
      const cells = (rows: Element[]): string[] =>
        rows.map((row) => [...row.children].map((cell) => cell.lastChild?.textContent).join(" "));
      fields.push(...(await page.locator(".fields > tr").evaluateAll(cells)));
    }
    let place = 0;
    for (const field of fields) {
      place = printed.indexOf(` ${field} `, place) + 1;
      ok(place > 0, `${name}: ${field}`);
    }
    const locks = fields.filter((field) => field.startsWith("lock 1-0"));
    strictEqual(locks.length, printed.split("field bits value").length - 1, name);
  }
});

test("the switches and the flags name the VM, and two VMs stand side by side", async () => {
  const page = await layoutPage();
  match(await type(page, "class A { Object a, b; Integer c; }"), /A: 24 bytes/);
  await page.getByLabel("compressed oops").click();
  match(await shown(page), /A: 40 bytes/);
  strictEqual(await page.getByLabel("Flags").first().inputValue(), "-XX:-UseCompressedOops");
  ok(await page.getByLabel("value classes").first().isDisabled());

  await page.getByLabel("Compare two VMs").click();
  await shown(page);
  await page.getByLabel("JDK").last().selectOption("28");
  await shown(page);
  await page.getByLabel("value classes").last().click();
  match(await shown(page), /A: 40 bytes.*A: 24 bytes.*c \(flat\)/s);
  match(await commandOutput(page), /size +40 +24/);

  await page.getByLabel("Flags").first().fill("-XX:ObjectAlignmentInBytes=12");
  match(await shown(page), /ObjectAlignmentInBytes/);
});

test("a JDK class, a JOL table and a footprint are laid out as the command does", async () => {
  const page = await layoutPage();
  match(await type(page, "HashMap"), /java.util.HashMap: 48 bytes/);
  match(await commandOutput(page), /java.util.HashMap: 48 bytes/);
  const table = run("oopscope layout java.util.TreeMap --jdk 17 --format jol");
  match(await type(page, table), /TreeMap: 48 bytes.*rebuilt from the table/s);
  match(await type(page, "HashMap<Long,Integer>(1M)"), /80,388,672 bytes/);
  match(await commandOutput(page), /80,388,672 bytes/);
});

test("a dropped jar is listed, a class of it opens, and a broken file needs no reload", async () => {
  const page = await visit();
  const drop = async (name: string, bytes: Buffer): Promise<string> => {
    const dataTransfer = await page.evaluateHandle(
      ([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
      },
      [name, [...bytes]] as const,
    );
    await page.dispatchEvent("body", "drop", { dataTransfer });
    return await shown(page);
  };
  const jar = readFileSync(join(REPO, "fixtures/layout/samples.jar"));
  match(await drop("cut.jar", jar.subarray(0, 500)), /cut.jar: /);
  match(await drop("samples.jar", jar), /most padding first/);
  await page.locator("#result .link").first().click();
  match(await shown(page), /mark word/);
  const classFile = readFileSync(join(REPO, "fixtures/sites/classes/com/acme/Cache.class"));
  match(await drop("Cache.class", classFile), /com.acme.Cache: \d+ bytes/);

  await page.locator("#picker").setInputFiles("/usr/share/java/guava.jar");
  await page
    .getByText(/100 of [\d,]+ classes/)
    .first()
    .waitFor();
});

test("a library that fails to start is started again", async () => {
  const page = await visit();
  await page.context().route("**/oopscope.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await page.reload();
  match(await shown(page), /failed on this input/);
  match(await type(page, "0x0000000000000001"), /is unlocked/);
});

test("an error shows its place and keeps the input", async () => {
  const page = await layoutPage();
  const source = "class A {\n  int x;\n  long = ;\n}";
  match(await type(page, source), /Snippet:3:/);
  deepStrictEqual(await markedLines(page), ["2", "1"]);
  strictEqual(await page.locator("#input").inputValue(), source);
});

test("a link restores the result from its fragment", async () => {
  const page = await layoutPage();
  await page.getByLabel("compact headers").click();
  const result = await type(page, "class Größe { long x; } // 100% #1");
  await page.waitForURL(/Gr%C3%B6/);
  ok(page.url().startsWith(`${ORIGIN}/#`));
  strictEqual(await shown(await visit(page.url())), result);
  match(await shown(await visit(`${ORIGIN}/#%7Bbroken`)), /is biased/);
});

test("markup in a class name stays text", async () => {
  const page = await visit();
  const name = "<script>alert(1)</script>";
  const bytes = readFileSync(join(REPO, "fixtures/sites/classes/com/acme/Cache.class")).toString("latin1");
  const renamed = bytes.replace("\x00\x0ecom/acme/Cache", `\x00${String.fromCharCode(name.length)}${name}`);
  const file = { name: "<img src=x>.class", mimeType: "", buffer: Buffer.from(renamed, "latin1") };
  await page.locator("#picker").setInputFiles(file);
  await page.getByText("<script>alert(1)<.script>: ").first().waitFor();
  strictEqual(await page.locator("main script, main img").count(), 0);
});

test("every example gives a result, and fits a phone", async () => {
  const page = await visit(ORIGIN, { viewport: { width: 360, height: 740 } });
  for (const job of ["Decode a header", "Lay out a class"]) {
    await press(page, job);
    for (const example of await page.locator("#examples button").allTextContents()) {
      await page.locator("#examples").getByRole("button", { name: example, exact: true }).click();
      await shown(page);
      strictEqual(await page.locator("#result .error").count(), 0, example);
      ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), example);
      doesNotMatch(await page.locator("#command").innerText(), /^$/);
    }
  }
});

test("the whole page is under 2 MB gzipped", () => {
  const sizes = readdirSync(SITE).map((name) => gzipSync(readFileSync(join(SITE, name))).length);
  ok(sizes.reduce((a, b) => a + b) < 2_000_000, String(sizes));
});
