"""`report` and `view` from outside. viewer/tests has what needs a browser."""

import base64
import gzip
import http.client
import itertools
import json
import os
import random
import re
import struct
import subprocess
import time
import xml.etree.ElementTree as xml
from pathlib import Path
from urllib.parse import urlsplit

from harness import BUILD, END, EVSCOPE, NO_CAP, Case
from harness import block, contents, event, header_of, recorded, variable
from live_support import PATIENCE_SECONDS, stall_clients
from test_heap import read_hp

SVG = "{http://www.w3.org/2000/svg}"
CREATE, RUN, STOP, PROGRAM_ENV, LABEL, MARKER = 0, 1, 2, 31, 44, 58
GC_START, GC_END = 9, 10
LIVE_COLOUR = "#0072b2"


def documents(page):
    found = re.findall(rb'<script type="application/gzip" id="(.*?)">(.*?)</script>', page)
    return {name.decode(): gzip.decompress(base64.b64decode(text)) for name, text in found}


def detail(page):
    return json.loads(re.search(rb'id="detail">(.*?)</script>', page)[1])


def numbers(tile):
    number = shift = 0
    for byte in tile:
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield number
            number = shift = 0


def events_of(pages):
    """Times and texts."""
    for page in pages:
        now = 0
        for line in page.decode().split("\n")[1:-1]:
            delay, _cap, _flag, text = line.split("\t")
            now += int(delay)
            yield now, text


def events_in(page):
    return list(events_of(text for name, text in documents(page).items() if "events/" in name))


class Report(Case):
    def page(self, log, *options):
        return self.evscope("report", log, "-o", "-", *options).stdout

    def made_up(self, *events, cap=0):
        return self.file(header_of("spans") + block(cap, *events) + END)

    def test_long_messages_are_all_kept(self):
        log = self.made_up(*(variable(19, 1000 + i, b"%d" % i + b"x" * 4000) for i in range(5000)))
        self.assertEqual(len(events_in(self.page(log))), 5000)

    def test_spans_that_differ_in_a_number_share_a_track(self):
        names = [b"GET /orders/%d" % number for number in range(40)] + [b"late"]
        texts = [word + name for name in names for word in (b"START ", b"STOP ")]
        log = self.made_up(*(variable(19, 1000 + i, text) for i, text in enumerate(texts)))
        facts = json.loads(documents(self.page(log))["manifest"])["timeline"]
        lanes = [lane for lane in facts["lanes"] if lane["type"] == "span_name"]
        found = {facts["names"][lane["owner"]]: lane["slices"] for lane in lanes}
        self.assertEqual(found, {"GET /orders/#": 40, "late": 1})

    def test_a_bad_run_number_is_refused(self):
        for run in "abc", "9":
            self.evscope("report", "--run", run, recorded("heap-hT.eventlog"), "-o", "-", code=2)

    def test_a_small_log_keeps_every_event(self):
        log = recorded("ghc96-sparks.eventlog")
        shown = self.output("show", log).decode().split("Events:\n")[1].strip().split("\n")
        expected = [re.fullmatch(r"(\d+): (?:cap \d+: )?(.*)", line).groups() for line in shown]
        page = self.output("report", log, "-o", "-")
        self.assertEqual(events_in(page), [(int(at), text) for at, text in expected])
        self.assertEqual(detail(page)["resolution_ns"], 0)

    def test_a_window_keeps_its_events_only(self):
        page = self.page(recorded("spans.eventlog"), "--from", "wave 3", "--until", "wave 4")
        texts = [text for _, text in events_in(page)]
        self.assertEqual(sum(text.startswith("START") for text in texts), 300)

    def test_a_large_log_keeps_within_the_size_and_says_so(self):
        log = self.folder / "synthetic.eventlog"
        self.run_program(BUILD / "synthetic_log", 12, 1, "+RTS", "-l", f"-ol{log}")
        done = self.evscope("report", "--strict", log, "--max-size", 1, "-o", "-")
        self.assertLessEqual(len(done.stdout), 1_000_000)
        self.assertGreater(detail(done.stdout)["resolution_ns"], 0)
        self.assertIn(b"a resolution of", done.stderr)

    def test_a_late_pause_keeps_its_slices_when_the_rest_are_summed(self):
        events, now, seed = [], 1000, random.Random(1)
        for run in range(150_000):
            if run == 140_000:
                pause = now, now + 10**6
                events += [event(GC_START, pause[0], ""), event(GC_END, pause[1], "")]
                now = pause[1] + 1
            thread, length = seed.randint(1, 20), seed.randint(1, 9000)
            events += [event(RUN, now, "I", thread), event(STOP, now + length, "IHI", thread, 3, 0)]
            now += length + seed.randint(1, 9000)
        page = self.page(self.made_up(*events), "--max-size", 1)
        heads = [numbers(tile) for name, tile in documents(page).items() if "tile/" in name]
        heads = [list(itertools.islice(each, 4)) for each in heads]
        leaves = [(start, end) for start, end, _shift, first_child in heads if first_child == 0]
        self.assertGreater(detail(page)["resolution_ns"], 0)
        self.assertEqual(len(leaves), 1)
        self.assertTrue(leaves[0][0] <= pause[0] and pause[1] <= leaves[0][1], leaves)

    def test_the_environment_is_left_out_unless_asked_for(self):
        log = self.made_up(variable(PROGRAM_ENV, 5, bytes(4) + b"KEY=sesame\0"), cap=NO_CAP)
        for options, count in ((), 0), (("--environment",), 2):
            page = self.page(log, *options)
            self.assertEqual(b"".join([page, *documents(page).values()]).count(b"sesame"), count)

    def test_the_page_names_no_folder_and_keeps_its_licences(self):
        page = self.page(recorded("fork.eventlog"))
        self.assertNotIn(b"recorded/logs", b"".join([page, *documents(page).values()]))
        for notice in b"Leon Sorokin", b"The evscope authors":
            self.assertIn(notice, page)

    def test_threads_share_rows(self):
        events = []
        for thread in range(1, 3001):
            at = 100 * thread
            events += [
                event(CREATE, at, "I", thread),
                variable(LABEL, at + 1, struct.pack(">I", thread) + b"job-%d" % thread),
                event(RUN, at + 2, "I", thread),
                event(STOP, at + 50, "IHI", thread, 5, 0),
            ]
        timeline = json.loads(documents(self.page(self.made_up(*events)))["manifest"])["timeline"]
        rows = [lane for lane in timeline["lanes"] if lane["type"] in ("row", "overflow")]
        self.assertLess(len(rows), 10)
        self.assertEqual(sum(row["threads"] for row in rows), 3000)
        self.assertEqual({timeline["groups"][row["owner"]]["name"] for row in rows}, {"job-#"})

    def test_extreme_times_and_capabilities(self):
        log = self.made_up(event(RUN, 1, "I", 7), event(STOP, 2**40, "IHI", 7, 3, 0), cap=600)
        timeline = json.loads(documents(self.page(log))["manifest"])["timeline"]
        self.assertEqual((timeline["until_ns"], timeline["lacks_caps"]), (2**40, True))
        xml.fromstring(self.page(log, "--svg"))

    def test_svg_is_well_formed_whatever_the_text(self):
        markers = [b'<a>&"]]>', b"\x1b\xff\xef\xbf\xbf", "λ".encode()]
        log = self.made_up(
            *(variable(MARKER, 1000 * i, text) for i, text in enumerate(markers * 2))
        )
        self.output("report", log, "-o", self.folder / "out.svg")
        texts = [each.text for each in xml.parse(self.folder / "out.svg").iter(SVG + "text")]
        self.assertLessEqual({'<a>&"]]>', "λ", "1 µs"}, set(texts))

    def test_svg_of_a_heap_profile_names_its_largest_bands(self):
        text = recorded("heap-hT.hp")
        sizes = max(
            (sizes for _, sizes in read_hp(text.read_bytes())), key=lambda x: sum(x.values())
        )
        for words in [text], [recorded("heap-hT.eventlog"), "--heap-chart"]:
            picture = xml.fromstring(self.page(*words, "--svg"))
            texts = " ".join(each.text or "" for each in picture.iter(SVG + "text"))
            for name in sorted(sizes, key=sizes.get)[-3:]:
                self.assertIn(name, texts)

    def test_a_long_package_name_does_not_hide_the_type_in_svg(self):
        long = b"skylighting-core-0.14.2-6Rpw2OzBzIUJNkjNxAX8zy:"
        text = recorded("heap-hT.hp").read_bytes().replace(b"ghc-prim:", long)
        self.assertIn(b">GHC.Types.:<", self.page(self.file(text, "long.hp"), "--svg"))

    def test_an_index_keeps_the_heaps_groupings(self):
        log = self.plain(recorded("heap-hT.eventlog"))
        self.evscope("index", log)
        found = documents(self.evscope("report", log, "-o", "-").stdout)
        listed = json.loads(found["manifest"])["documents"]
        for by in "module", "type", "closure", "package":
            self.assertIn(f"heap-chart?by={by}", listed.keys() & found.keys())

    def test_an_index_does_not_hide_the_source_lines(self):
        log = self.file(contents(recorded("prof-time.eventlog")))
        source = "--source", recorded("prof-time.eventlog").parents[1] / "programs"
        pages = [self.page(log), self.page(log, *source)]
        self.evscope("index", log)
        self.assertNotEqual(*pages)
        self.assertEqual(self.page(log, *source), pages[1])

    def test_svg_of_a_window_has_its_longest_pause(self):
        options = "--svg", "--from", "0.5s", "--until", "1s"
        picture = xml.fromstring(self.page(recorded("long-pauses.eventlog"), *options))
        texts = " ".join(each.text for each in picture.iter(SVG + "text"))
        self.assertRegex(texts, "Capability 0 .* 0 to 18[89] ms")  # 188.5 ms by +RTS -S
        self.assertNotIn("1.1 s", texts)

    def live_outline(self, log, *window):
        """The outline of live data in the picture, or None."""
        lane = self.page(log, "--svg", *window).decode().partition(">Heap<")[2]
        live = re.search(f'<path fill="{LIVE_COLOUR}" d="(.*?)"', lane)
        return live and live[1]

    def test_a_window_opens_with_the_sizes_from_before_it(self):
        log = recorded("long-pauses.eventlog")
        shown = self.output("show", "--type", "heap_live", log).decode()
        times = [int(time) for time in re.findall(r"^(\d+): .*live", shown, re.M)]
        first, second = max(zip(times, times[1:]), key=lambda pair: pair[1] - pair[0])
        middle = (first + second) // 2
        for until in middle + 1000, times[-1]:
            outline = self.live_outline(log, "--from", f"{middle}ns", "--until", f"{until}ns")
            self.assertRegex(outline, r"^M150 [\d.]+H150\.0V")

        # Another run, which ends before the window, has no say in it.
        early = recorded("ghc96-sparks.eventlog")
        late = self.made_up(variable(MARKER, 1, b"a"), variable(MARKER, 10**12, b"b"))
        both = self.file(self.output("cut", early, "-o", "-") + late.read_bytes(), "both")
        self.assertIsNone(self.live_outline(both, "--from", "100s"))

    def test_partial_censuses_are_marked_in_the_chart(self):
        log = recorded("ghc96-time-and-heap.eventlog")
        page = self.evscope("report", log, "-o", "-").stdout
        chart = json.loads(documents(page)["heap-chart"])
        # The log is damaged at these times.
        times = [round(chart["times_ns"][point] / 1e9, 2) for point in chart["partial"]]
        self.assertEqual(times, [0.65, 2.27])

    def test_the_name_of_another_format_is_refused(self):
        log = recorded("fork.eventlog")
        for name in "x.png", "x.PDF", "x.json.gz":
            done = self.evscope("report", log, "-o", self.folder / name, code=2)
            self.assertRegex(done.stderr, rb"cannot write .*\.html.*\.svg")
            self.assertFalse((self.folder / name).exists())
        self.output("report", log, "-o", self.folder / "run.v2")
        self.assertIn(b"<!doctype html", (self.folder / "run.v2").read_bytes()[:20].lower())
        self.output("report", log, "-o", self.folder / "x.svg.gz")
        xml.fromstring(gzip.decompress((self.folder / "x.svg.gz").read_bytes()))

    def test_refusals(self):
        log = recorded("fork.eventlog")
        for words, message in [
            ((log,), b"-o FILE"),
            ((log, "-o", log, "--svg"), b"input"),
            ((log, "-o", "-", "--from", "1h"), b"outside the log"),
            ((log, "-o", "-", "--max-size", "0"), b"--max-size"),
            ((recorded("ticky.ticky"), "-o", "-", "--svg"), b"only an eventlog"),
        ]:
            self.assertIn(message, self.evscope("report", *words, code=2).stderr)


class View(Case):
    def serve(self, *options, **environment):
        server = subprocess.Popen(
            [EVSCOPE, "view", recorded("ghc96-sparks.eventlog"), *options],
            stdout=subprocess.PIPE,
            env={**os.environ, **environment},
        )
        self.addCleanup(lambda: self.assertEqual(server.wait(), 0))
        self.addCleanup(server.stdout.close)
        self.addCleanup(server.terminate)
        self.address = urlsplit(server.stdout.readline().decode().strip())
        while not json.loads(self.get("progress")[1])["ready"]:
            time.sleep(0.02)
        return server

    def get(self, name, prefix=None, method="GET", timeout=60, **headers):
        connection = http.client.HTTPConnection(self.address.netloc, timeout=timeout)
        connection.request(method, (prefix or self.address.path) + name, headers=headers)
        answer = connection.getresponse()
        result = answer.status, answer.read()
        connection.close()
        return result

    def test_it_wants_its_token_and_a_loopback_host(self):
        self.serve("--no-browser")
        self.assertRegex(self.address.geturl(), r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertEqual(self.get("", Host="localhost:1")[0], 200)
        for prefix in "/", "/" + "0" * 32 + "/", self.address.path[:-2]:
            self.assertEqual(self.get("manifest", prefix)[0], 403)
        for host in "other.test", "localhost.other.test", "127.0.0.1.other.test":
            self.assertEqual(self.get("manifest", Host=host)[0], 403)
        self.assertEqual(self.get("manifest", method="POST")[0], 405)
        for name in "tile/99999", "tile/-1", "tile/", "tile/0,", "tile/0,9", "nothing":
            self.assertEqual(self.get(name)[0], 404)
        self.assertEqual(self.get("tile/1,0")[1], self.get("tile/1")[1] + self.get("tile/0")[1])
        self.assertEqual(self.get("events?from=x")[0], 400)
        taken = "view", recorded("fork.eventlog"), "--no-browser", "--port", self.address.port
        self.assertIn(b"cannot listen", self.evscope(*taken, code=2).stderr)

    def test_half_sent_requests_keep_no_browser_out(self):
        self.serve("--no-browser")
        stall_clients(self, self.address.port, 600)
        self.assertEqual(self.get("manifest", timeout=PATIENCE_SECONDS)[0], 200)

    def test_it_opens_the_browser_and_serves_what_the_file_holds(self):
        browser = self.file(b'#!/bin/sh\necho "$1" > "$0.new"; mv "$0.new" "$0.out"', "browser")
        browser.chmod(0o755)
        server = self.serve(BROWSER=str(browser))
        page = self.output("report", recorded("ghc96-sparks.eventlog"), "-o", "-")
        for name, content in documents(page).items():
            if "events/" not in name:
                self.assertEqual(self.get(name), (200, content))

        pages, end = [b"-1\n"], 10**12
        while (reached := int(pages[-1].split(b"\n")[0])) < end:
            pages.append(self.get(f"events?from={reached + 1}&until={end}&limit=500")[1])
        self.assertGreater(len(pages), 3)
        self.assertEqual(list(events_of(pages)), events_in(page))
        for _ in range(500):
            if not (self.folder / "browser.out").exists():
                time.sleep(0.02)
        redirect = Path((self.folder / "browser.out").read_text().strip())
        self.assertNotIn(self.address.path, str(redirect))
        self.assertEqual(redirect.stat().st_mode & 0o777, 0o600)
        self.assertIn(f'content="0;url={self.address.geturl()}"', redirect.read_text())
        server.terminate()
        server.wait()
        self.assertFalse(redirect.parent.exists())
