// For bench/viewer.py. Usage: node measure.mjs PAGE ADDRESS. Prints milliseconds, as JSON: until
// the page's first picture, and for each of a series of zooms of the server at ADDRESS.
import type { Browser } from "playwright-core";
import type { Manifest } from "../src/data/manifest";
import { drawn, launch } from "./chromium";

const ROUNDS = 5;
const PLACES = [0.21, 0.47, 0.83];
const viewport = { width: 1440, height: 900 };

async function firstPicture(browser: Browser, address: string): Promise<number> {
  const page = await browser.newPage({ viewport });
  await page.addInitScript(() => {
    new MutationObserver((changes) => {
      if (changes.some(({ target }) => (target as Element).getAttribute("aria-busy") === "false"))
        performance.mark("drawn");
    }).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
  });
  await page.goto(`${address}#tab=timeline`);
  await drawn(page);
  const milliseconds = await page.evaluate(
    () => performance.getEntriesByName("drawn")[0].startTime,
  );
  await page.close();
  return milliseconds;
}

/** From the change of address until the frame that has every tile, each time in a new place. */
async function zooms(browser: Browser, address: string): Promise<number[]> {
  const page = await browser.newPage({ viewport });
  await page.goto(`${address}#tab=timeline`);
  await drawn(page);
  const manifest = await page.evaluate(
    async () => (await (await fetch("manifest")).json()) as Manifest,
  );
  const { from_ns, until_ns } = manifest.timeline!;
  const times = [];
  for (let length = (until_ns - from_ns) / 8; length > 1000; length /= 4) {
    for (const place of PLACES) {
      const from = Math.floor(from_ns + (until_ns - from_ns) * (place + times.length / 1000));
      const zoom = (hash: string) =>
        new Promise<number>((done) => {
          const [timeline, start] = [document.querySelector(".timeline")!, performance.now()];
          new MutationObserver((_, observer) => {
            if (timeline.getAttribute("aria-busy") === "true") return;
            observer.disconnect();
            done(performance.now() - start);
          }).observe(timeline, { attributes: true });
          location.hash = hash;
        });
      times.push(await page.evaluate(zoom, `tab=timeline&ns=${from}-${from + Math.ceil(length)}`));
    }
  }
  return times;
}

const [file, server] = process.argv.slice(2);
const browser = await launch();
const first_picture_ms = [];
for (let round = 0; round < ROUNDS; round++)
  first_picture_ms.push(await firstPicture(browser, file));
console.log(JSON.stringify({ first_picture_ms, zoom_ms: await zooms(browser, server) }));
await browser.close();
