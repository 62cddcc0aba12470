// The frame of the viewer: its header, and one panel for each tab.
import { changeView, onView, view } from "./address";
import type { Manifest } from "./data/manifest";
import { openSource, type Progress, readJson } from "./data/source";
import { Tiles } from "./data/tiles";
import { button, element, showFailure } from "./dom";
import { type Tab, tabsOf } from "./tabs/tabs";
import { followSystemTheme, toggleTheme } from "./theme";
import { KEYS } from "./timeline/controls";

function progressPanel() {
  const [bar, text] = [element("progress"), element("p")];
  const root = element(
    "div.empty",
    { role: "status" },
    element("h2", {}, "Indexing the log"),
    bar,
    text,
  );
  const show = ({ activity, done, total }: Progress) => {
    if (!root.isConnected) document.body.append(root);
    text.textContent = `${activity}…`;
    if (total > 0) bar.value = done / total;
  };
  return { root, show };
}

function helpDialog(version: string): HTMLDialogElement {
  const notices = document.querySelector<HTMLTemplateElement>("#notices")!.content.textContent;
  const rows = KEYS.map((cells) =>
    element("tr", {}, ...cells.map((text) => element("td", {}, text))),
  );
  const dialog = element(
    "dialog",
    { "aria-label": "Help" },
    element(
      "header",
      {},
      element("h2", {}, "In the timeline"),
      button("Close", () => dialog.close()),
    ),
    element("table", {}, ...rows),
    element(
      "details",
      {},
      element("summary", {}, `evscope ${version}, and licences`),
      element("pre", {}, notices),
    ),
  );
  addEventListener("keydown", (event) => {
    if (event.key === "?" && !(event.target instanceof HTMLInputElement) && !dialog.open)
      dialog.showModal();
  });
  return dialog;
}

function tabBar(tabs: Tab[], main: HTMLElement): HTMLElement {
  const panels = new Map<Tab, HTMLElement>();
  const buttons = tabs.map((tab) =>
    button(tab.title, () => changeView({ tab: tab.name }), {
      role: "tab",
      class: tab.hasData ? undefined : "absent",
      title: tab.hasData ? undefined : "Not recorded; open it to see which flags would",
    }),
  );
  const bar = element("nav", { role: "tablist" }, ...buttons);
  const current = () => tabs.find((tab) => tab.name === view.tab) ?? tabs[0];

  const show = () => {
    const tab = current();
    view.tab = tab.name;
    if (!panels.has(tab)) {
      const panel = element("div.panel", { role: "tabpanel", "aria-label": tab.title });
      panels.set(tab, main.appendChild(panel));
      tab.build().then((content) => panel.append(content), showFailure);
    }
    panels.forEach((panel, each) => (panel.hidden = each !== tab));
    buttons.forEach((each, i) => {
      each.setAttribute("aria-selected", String(tabs[i] === tab));
      each.tabIndex = tabs[i] === tab ? 0 : -1;
    });
  };
  bar.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[event.key];
    if (step === undefined) return;
    const next = buttons[(tabs.indexOf(current()) + step) % tabs.length];
    next.focus();
    next.click();
  });
  onView(show);
  show();
  return bar;
}

async function start(): Promise<void> {
  const progress = progressPanel();
  const source = await openSource(progress.show).finally(() => progress.root.remove());
  const manifest = await readJson<Manifest>(source, "manifest");
  const tiles = manifest.timeline && (await Tiles.open(source, manifest.timeline.root));
  // A server works while the page is built. A file's tiles would hold up its first picture.
  if (source.isServed) tiles?.readAhead().catch(showFailure);
  const [main, help] = [element("main"), helpDialog(manifest.version)];
  // Tabs that only say what is missing come last.
  const tabs = tabsOf({ source, manifest, tiles }).sort((a, b) => +b.hasData - +a.hasData);

  document.title = `${manifest.title} – evscope`;
  const header = element(
    "header.top",
    {},
    element("h1", { title: manifest.title }, element("b", {}, "evscope"), manifest.title),
    tabBar(tabs, main),
    button("◐", toggleTheme, { "aria-label": "Light or dark", title: "Light or dark" }),
    button("?", () => help.showModal(), { "aria-label": "Help", title: "Keys (?)" }),
  );
  document.body.append(header, main, help);
}

followSystemTheme();
addEventListener("DOMContentLoaded", () => void start().catch(showFailure));
