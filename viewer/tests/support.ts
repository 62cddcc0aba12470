// Running evscope, and opening what it makes in one shared Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Locator, Page } from "playwright-core";
import { drawn, launch } from "./chromium";

const SAVE_DELAY_MS = 150; // as in src/address.ts, which needs a page to load
const build = process.env.EVSCOPE_BUILD!;
export const folder = mkdtempSync(join(tmpdir(), "evscope-viewer-"));
const browser = await launch();
const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
context.setDefaultTimeout(30_000);
// This keeps the window open. A new one for each test would cost as much as the tests do.
await context.newPage();

export async function finish(): Promise<void> {
  await browser.close();
  rmSync(folder, { recursive: true });
}

export function recorded(name: string, shelf = "logs"): string {
  const path = join(process.env.EVSCOPE_ROOT!, "tests/recorded", shelf, name);
  return existsSync(path) ? path : `${path}.zst`;
}

export function run(program: string, ...words: string[]): string {
  const options = { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 } as const;
  return execFileSync(join(build, program), words, options);
}

export const evscope = (...words: string[]) => run("evscope", ...words);

/** The address of a report, which is written once. */
export function report(log: string, ...options: string[]): string {
  const path = join(folder, `${[log, ...options].map((each) => basename(each)).join("")}.html`);
  if (!existsSync(path)) evscope("report", log, "-o", path, ...options);
  return pathToFileURL(path).href;
}

export async function serve(logs: string | string[], use: (address: string) => Promise<void>) {
  const server = spawn(join(build, "evscope"), ["view", "--no-browser", ...[logs].flat()]);
  const ended = once(server, "exit");
  try {
    await use(String((await once(server.stdout, "data"))[0]).trim());
  } finally {
    server.kill();
  }
  assert.deepEqual(await ended, [0, null]);
}

/** Fails on anything in the console, any dialog, and any request to elsewhere than `address`. */
export async function visit(address: string, hash: string, use: (page: Page) => Promise<void>) {
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("dialog", (dialog) => {
    faults.push(`a dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(address) && !request.url().startsWith("blob:"))
      faults.push(`a request for ${request.url()}`);
  });
  try {
    await page.goto(`${address}#${hash}`);
    await page.waitForSelector(".panel > *, .welcome");
    if (hash.includes("tab=timeline")) await drawn(page);
    await use(page);
    assert.deepEqual(await page.locator(".failure").allTextContents(), []);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

export async function openTab(page: Page, name: string) {
  await page.getByRole("tab", { name, exact: true }).click();
  const panel = page.getByRole("tabpanel", { name, exact: true });
  await panel.and(page.locator('[aria-busy="false"]')).waitFor();
  return panel;
}

/** The values in the address, once the page has saved them. Its timers fire in order. */
export async function saved(page: Page): Promise<URLSearchParams> {
  const hash = await page.evaluate(
    (ms) => new Promise<string>((done) => setTimeout(() => done(location.hash), ms)),
    SAVE_DELAY_MS,
  );
  return new URLSearchParams(hash.slice(1));
}

/** The point at `part` of the width of a chart's plot, half way up. */
export async function pointIn(page: Page, chart: string, part: number): Promise<[number, number]> {
  const plot = page.locator(`[data-chart="${chart}"] .u-over`);
  await plot.scrollIntoViewIfNeeded();
  const box = (await plot.boundingBox())!;
  return [box.x + box.width * part, box.y + box.height / 2];
}

/** The texts of one column of a table's page. */
export async function column(card: Locator, label: string): Promise<string[]> {
  const index = (await card.locator("th").allTextContents()).indexOf(label);
  assert.ok(index >= 0, `no column is called ${label}`);
  return card.locator(`tbody td:nth-child(${index + 1})`).allTextContents();
}

/** Does something, and returns the two numbers that it puts under `key` in the address. */
export async function changed(page: Page, key: string, act: () => Promise<unknown>) {
  const read = (url: URL) => new URLSearchParams(url.hash.slice(1)).get(key);
  const before = read(new URL(page.url()));
  await act();
  await page.waitForURL((url) => read(url) !== before, { waitUntil: "commit" });
  const settled = await saved(page); // that may have been half way through a drag
  if (settled.get("tab") === "timeline") await drawn(page);
  return (settled.get(key) ?? "").split("-").map(parseFloat);
}

export async function drag(page: Page, from: number[], to: number[]): Promise<void> {
  await page.mouse.move(from[0], from[1]);
  await page.mouse.down();
  await page.mouse.move(to[0], to[1], { steps: 2 });
  await page.mouse.up();
}

/** The point at `part` of the plot's width, on the track with this title. */
export async function pointOn(page: Page, title: string, part: number): Promise<[number, number]> {
  const label = (await page.locator(`.labels [title="${title}"]`).first().boundingBox())!;
  const plot = (await page.locator(".tracks canvas").boundingBox())!;
  return [plot.x + plot.width * part, label.y + label.height / 2];
}

/** The cells after the first, in the selection's row of this name. */
export async function selected(page: Page, name: string): Promise<string[]> {
  const row = page.locator(`[data-pane=Selection] tr:has(td[title="${name}"])`).first();
  await row.waitFor();
  return (await row.locator("td").allTextContents()).slice(1);
}

/** Without bars, sparklines, and the dashes of empty cells. */
const squeeze = (text: string) =>
  text
    .replace(/(?<=\s)-(?=\s|$)/g, "")
    .replace(/[\s▁-▏]+/g, " ")
    .trim();

/** Every figure and row of the panel must be in what the command prints. */
export async function assertAsPrinted(panel: Locator, ...command: string[]): Promise<void> {
  const printed = squeeze(evscope(...command, "--top", "0"));
  const lines = await panel.evaluate((root) =>
    [...root.querySelectorAll("dl > div, .scrolls tbody tr")].map((line) =>
      [...line.children].map((each) => each.textContent).join(" "),
    ),
  );
  assert.ok(lines.length > 5, `${command[0]} shows ${lines.length} lines`);
  for (const line of lines) assert.ok(printed.includes(squeeze(line)), `${command[0]}: ${line}`);
}
