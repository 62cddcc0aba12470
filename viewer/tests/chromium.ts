import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";

/** The system's own, or the one that $CHROMIUM names. */
export function launch(): Promise<Browser> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? paths.find((path) => existsSync(path));
  if (!executablePath) throw new Error("Chromium is not installed; install it, or set CHROMIUM");
  return chromium.launch({ executablePath });
}

/** Waits until the timeline has all its tiles, and has drawn them. */
export async function drawn(page: Page): Promise<void> {
  await page.waitForSelector('.timeline[aria-busy="false"]');
}
