"""`info`, against ghc-events and against how the logs were recorded."""

import collections
import json
import re

from harness import (
    END,
    Case,
    block,
    contents,
    event,
    header,
    header_of,
    needs_peer,
    recorded,
    variable,
)


def log(name):
    return recorded(name + ".eventlog")


class Info(Case):
    def info(self, data):
        return json.loads(self.evscope("info", "--json", "-", stdin=data).stdout)

    def test_describes_the_run(self):
        info = json.loads(self.output("info", "--json", log("set-caps")))
        self.assertEqual(info["program"], "./set-caps")
        self.assertEqual(info["arguments"][:4], ["+RTS", "-l", "-N1", "-A4m"])
        self.assertEqual(info["ghc_version"], "9.0.2")
        self.assertEqual((info["threaded"], info["profiled"]), (True, False))
        self.assertEqual((info["capabilities"], info["allocation_area_bytes"]), (4, 4 << 20))
        self.assertEqual((info["condition"], info["runs"]), ("complete", 1))
        report = contents(recorded("set-caps.rts-S")).decode()
        total = float(re.search(r"Total .*\( *(\S+)s", report)[1])
        self.assertAlmostEqual(info["duration_ns"] / 1e9, total, delta=0.002)

    def test_start_time_is_the_wall_clock_less_its_event_time(self):
        clock = event(43, 2_500_000_000, "IQI", 1, 1_000_000_002, 750_000_000)
        data = header_of("spans") + block(0xFFFF, event(45, 1, "H", 0), clock) + END
        self.assertEqual(self.info(data)["start_time"], "2001-09-09T01:46:40.250Z")

    @needs_peer
    def test_counts_equal_those_of_ghc_events(self):
        listing = self.run_program("ghc-events", "show", log("slow-sync")).stdout.decode()
        events = listing.split("Events:\n")[1].strip().splitlines()
        info = json.loads(self.output("info", "--json", log("slow-sync")))
        counts = {row["type"]: row["events"] for row in info["types"]}
        self.assertEqual((info["events"], sum(counts.values())), (len(events), len(events)))
        for name, words in [("gc_start", "starting GC"), ("run_thread", "running thread")]:
            self.assertEqual(counts[name], sum(words in line for line in events))

    def test_bytes_add_up_to_the_file(self):
        data = contents(log("ghc96-leak-hi"))
        info = self.info(data)
        framing = len(data) - len(header_of("ghc96-leak-hi")) - len(END)
        framing -= sum(row["bytes"] for row in info["types"])
        self.assertEqual(info["bytes"], len(data))
        self.assertIn(framing, range(24, 24 * 8, 24), "a few block markers")

    def test_types_are_named_as_the_filter_takes_them(self):
        types = json.loads(self.output("info", "--json", log("fork")))["types"]
        names = ",".join(row["type"] for row in types)
        self.assertEqual(
            self.output("show", "--type", names, log("fork")), self.output("show", log("fork"))
        )

    def test_missing_classes_come_with_flags(self):
        info = json.loads(self.output("info", "--json", log("prof-time")))
        missing = {row["class"]: row["rts_flags"] for row in info["missing"]}
        self.assertEqual((missing["gc"], missing["scheduler"]), ("-lg", "-ls"))
        self.assertFalse({"time_profile", "cost_centres"} & set(missing))
        self.assertRegex(self.output("info", log("prof-time")), rb"info_tables .*-finfo-table-map")

    def test_unknown_types_are_counted_by_id(self):
        events = [event(900, 1, "I", 0), variable(901, 2, b"abc"), event(900, 3, "I", 0)]
        data = header({18: 14, 900: 4, 901: 0xFFFF}) + block(0, *events) + END
        rows = [(r["type"], r["id"], r["events"], r["bytes"]) for r in self.info(data)["types"]]
        self.assertEqual(rows, [("unknown", 900, 2, 28), ("unknown", 901, 1, 15)])

    def test_a_killed_log_says_what_it_lost(self):
        info = self.info(contents(log("killed")))
        self.assertEqual((info["condition"], info["program"]), ("truncated", None))
        self.assertIn("duration_ns", info["lower_bounds"])
        self.assertIn("--eventlog-flush-interval", " ".join(info["notes"]))
        self.assertEqual(self.info(contents(log("killed-early")))["events"], 0)

    def test_concatenated_logs(self):
        parts = [contents(log(name)) for name in ("fork", "ghc96-sparks")]
        info, expected = self.info(b"".join(parts)), collections.Counter()
        for part in parts:
            expected.update({row["type"]: row["events"] for row in self.info(part)["types"]})
        self.assertEqual({row["type"]: row["events"] for row in info["types"]}, expected)
        self.assertEqual((info["runs"], info["program"], info["duration_ns"]), (2, "./fork", None))

    def test_arguments_cannot_steer_a_terminal(self):
        arguments = variable(30, 1, b"\0\0\0\0p\x1b[2J\0a\xff b\0")
        data = header_of("spans") + block(0xFFFF, arguments) + END
        self.assertNotIn(b"\x1b", self.output("info", "-", stdin=data))
        self.assertEqual(self.info(data)["arguments"], ["a\ufffd b"])
