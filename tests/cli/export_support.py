"""What the tests of export and sql share, with those of tests/interop."""

import csv
import io
import json
import re
from collections import Counter

from harness import ROOT, Case, recorded

# The labels, markers and spans of tests/recorded/programs/Spans.hs, but for the empty one.
AWKWARD = {
    "naïve λ 日本語 🚀",
    'say "hi", it\'s a \\ backslash',
    "<script>alert(1)</script>",
    "=cmd",
    "line one\nline two\r\nline three",
    "tab\there;semi,comma",
    "\x1b[31mred\x1b[0m",
    "100%s %d & more",
    "x" * 600,
}


def documented(page, language):
    """The code blocks of one language on a page of the docs."""
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def runtime_collections(name):
    """(allocated, copied, live, generation) for each row of +RTS -S."""
    lines = recorded(name + ".rts-S").read_text().splitlines()
    rows = [line.split() for line in lines if "(Gen:" in line]
    return [(int(r[0]), int(r[1]), int(r[2]), int(r[10][:-1])) for r in rows]


def runtime_ticks():
    """The ticks of each stack in prof-json.prof, as folded stacks name them."""
    report = json.loads(recorded("prof-json.prof").read_text())
    centres = {each["id"]: each for each in report["cost_centres"]}
    ticks, pending = Counter(), [("", report["profile"])]
    while pending:
        path, node = pending.pop()
        centre = centres[node["id"]]
        module = "" if centre["src_loc"] == "<built-in>" else centre["module"] + "."
        path += module + centre["label"]
        ticks[path] += node["ticks"]
        pending += [(path + ";", child) for child in node["children"]]
    return +ticks


class ExportCase(Case):
    def source(self, log):
        """A log's bytes, its path, or the name of a recorded one."""
        if isinstance(log, bytes):
            return self.file(log)
        return recorded(log + ".eventlog") if isinstance(log, str) else log

    def export(self, to, log, *options):
        return self.evscope("export", "--to", to, *options, self.source(log)).stdout

    def exported(self, to, log, name, *options):
        self.export(to, log, "-o", self.folder / name, *options)
        return self.folder / name

    def jsonl(self, log, *options):
        lines = self.export("jsonl", log, *options).decode().split("\n")
        self.assertEqual(lines.pop(), "")
        return [json.loads(line) for line in lines]

    def csv(self, log, *options):
        text = self.export("csv", log, *options).decode()
        return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))

    def folded(self, log, *options):
        stacks = Counter()
        for line in self.export("folded", log, *options).decode().splitlines():
            stack, weight = line.rsplit(" ", 1)
            stacks[stack] += int(weight)
        return stacks

    def assert_refused(self, message, *arguments):
        done = self.evscope(*arguments, code=2)
        self.assertEqual(done.stdout, b"")
        self.assertIn(message, done.stderr.decode())
