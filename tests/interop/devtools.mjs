// Usage: node devtools.mjs NODE_MODULES TRACE. Prints what the importer of Chrome's DevTools keeps.
import { pathToFileURL } from "node:url";

const [modules, trace] = process.argv.slice(2);
const engine = pathToFileURL(`${modules}/@paulirish/trace_engine/analyze-trace.mjs`);
const { analyzeTrace } = await import(engine);
const { parsedTrace } = await analyzeTrace(trace);
const { Meta, Renderer } = parsedTrace.data;

const tracks = [];
for (const [pid, process] of Renderer.processes) {
  for (const thread of process.threads.values()) {
    const kept = thread.entries.filter((entry) => Renderer.entryToNode.has(entry));
    tracks.push({
      group: Meta.processNames.get(pid).args.name,
      name: thread.name,
      slices: kept.map((entry) => [entry.name, Renderer.entryToNode.get(entry).depth]),
    });
  }
}
console.log(JSON.stringify(tracks));
