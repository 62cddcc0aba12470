"""`time` against the runtime's .prof files."""

import json
import re
import struct
from collections import Counter

from harness import PUBLIC, event, needs_public, recorded, variable
from profile_support import MS, ProfileCase, cost_centre, log_of, stack


def read_prof(name):
    """The total ticks, and {path: (own, inherited)} in per cent."""
    text = recorded(name + ".prof").read_text()
    path, shares = [], {}
    for indent, label, module, own, inherited in re.findall(
        r"^( *)(\S+) +(\S+) +\S+ +\d+ +\d+ +(\S+) +\S+ +(\S+) +\S+$", text, re.M
    ):
        path[len(indent) :] = [module + ".CAF" if label == "CAF" else label]
        shares[tuple(path)] = (own, inherited)
    return int(re.search(r"(\d+) ticks", text)[1]), shares


def by_path(tree):
    path, rows = [], {}
    for row in tree:
        path[row["depth"] :] = [row["name"]]
        rows[tuple(path)] = row
    return rows


def shares_of(result):
    return {
        path: ("%.1f" % (100 * row["self_share"]), "%.1f" % (100 * row["total_share"]))
        for path, row in by_path(result["tree"]).items()
    }


def tick(time, cap, *ids):
    return variable(167, time, struct.pack(">IQ", cap, time // MS) + stack(ids))


CENTRES = [cost_centre(1, b"f"), cost_centre(2, b"g"), cost_centre(3, b"GC", b"<built-in>")]
CENTRES += [cost_centre(4, b"GC")]  # a user's, which is no overhead
TICKS = [tick(MS, 0, 1, 2, 1), tick(MS, 127, 3), tick(2 * MS, 0, 2, 1), tick(2 * MS, 127, 4)]
TICKS += [tick(3 * MS, 0, 2, 1), tick(3 * MS, 127)]
MADE_UP = log_of(*CENTRES, event(168, 2, "Q", MS), *TICKS)


class Time(ProfileCase):
    command = "time"

    def flat(self, *arguments):
        rows = self.json("-", *arguments, stdin=MADE_UP)["cost_centres"]
        return [(row["name"], row["self_ticks"], row["total_ticks"]) for row in rows]

    def test_every_share_is_that_of_the_prof_file(self):
        ticks, expected = read_prof("prof-time")
        result = self.json(recorded("prof-time.eventlog"))
        self.assertEqual(result["ticks"], ticks)
        self.assertEqual(shares_of(result), {p: s for p, s in expected.items() if s[1] != "0.0"})
        top = result["cost_centres"][0]
        self.assertEqual((top["name"], top["location"]), ("dedupe", "Pipeline.hs:15:1-32"))
        self.assertEqual(round(100 * top["self_share"], 1), 55.1)

    def test_every_tick_is_that_of_the_json_report_which_counts_the_runtime(self):
        report = json.loads(recorded("prof-json.prof").read_text())
        names = {
            each["id"]: each["module"] + ".CAF" if each["label"] == "CAF" else each["label"]
            for each in report["cost_centres"]
        }
        expected, pending = Counter(), [((), report["profile"])]
        for above, node in pending:
            path = above + (names[node["id"]],)
            expected[path] += node["ticks"]
            pending += [(path, child) for child in node["children"]]
        result = self.json("--all-ticks", recorded("prof-json.eventlog"))
        found = Counter({path: row["self_ticks"] for path, row in by_path(result["tree"]).items()})
        self.assertEqual(+found, +expected)
        self.assertEqual(result["ticks"], report["total_ticks"])

    def test_where_the_ticker_races_the_program_only_a_tight_loop_differs(self):
        """The runtime reads the stack twice. The log's bytes then say which reading it holds."""
        for name, loop, warning in (
            ("prof-time-par", "chunk", None),
            ("ghc96-time-and-heap", "checksum", b"at byte"),
        ):
            with self.subTest(name):
                ticks, expected = read_prof(name)
                log = recorded(name + ".eventlog")
                result = self.json(log, warning=warning)
                self.assertEqual(result["ticks"], ticks)
                for path, (_, inherited) in shares_of(result).items():
                    if loop not in path[:-1]:
                        self.assertEqual(inherited, expected[path][1], path)

                pattern = rb"\x00\xa7\0{4}.{4}\0.\0{3}.\0{6}..(.)"
                depths = Counter(
                    ord(depth) for depth in re.findall(pattern, log.read_bytes(), re.S)
                )
                for depth in (4, 5):
                    rows = [row for row in result["tree"] if row["depth"] == depth]
                    self.assertEqual(sum(row["self_ticks"] for row in rows), depths[depth])

    @needs_public
    def test_a_public_log_agrees_with_the_listing_of_ghc_events(self):
        log = PUBLIC / "ghc-events/time-prof.eventlog"
        listing = log.with_suffix(".eventlog.reference").read_text()
        locations = dict(re.findall(r"cost centre (\d+) \S+ in (\S+ at \S+)", listing))
        ids = re.findall(r"prof sample \d+, cost centre stack (\d*)", listing)
        found = Counter()
        for row in self.json("--all-ticks", log)["cost_centres"]:
            found[f"{row['module']} at {row['location']}"] += row["self_ticks"]
        self.assertEqual(+found, Counter(locations.get(id, "MAIN at <built-in>") for id in ids))

    def test_recursion_counts_once_and_only_the_runtimes_gc_is_left_out(self):
        self.assertEqual(self.flat(), [("g", 2, 3), ("MAIN", 1, 5), ("f", 1, 3), ("GC", 1, 1)])
        self.assertEqual(self.flat("--sort=total", "--exclude=GC|MAIN"), [("f", 1, 3), ("g", 2, 3)])

    def test_windows_and_capabilities(self):
        self.assertEqual(self.flat("--cap=127", "--from=3ms"), [("MAIN", 1, 1)])
        result = self.json("-", "--per-cap", "--top=1", stdin=MADE_UP)
        rows = [(row["cap"], row["name"], row["self_share"]) for row in result["cost_centres"]]
        self.assertEqual(rows, [(0, "g", 2 / 3), (127, "MAIN", 0.5)])
        caps = [(row["cap"], row["program_ticks"], row["gc_ticks"]) for row in result["caps"]]
        self.assertEqual(caps, [(0, 3, 0), (127, 2, 1)])
        self.assert_refused(b"none of its 6", "--cap=1", "-", stdin=MADE_UP)

    def test_top_cuts_the_tree_at_its_cheapest_leaves(self):
        for top, names in (2, ["MAIN", "f"]), (4, ["MAIN", "f", "g", "f"]):
            result = self.json("-", "--top", top, stdin=MADE_UP)
            self.assertEqual([row["name"] for row in result["tree"]], names)
            self.assertEqual(result["tree_omitted"], 5 - top)
        table = self.output("time", "--tree", "--csv", "-", stdin=MADE_UP)
        self.assertIn(b"\r\n,g,0.4,0.6,2,3,2000000,3000000,2,A,A.hs:1:1\r\n", table)

    def test_a_log_joined_midway_invents_neither_names_nor_times(self):
        result = self.json("-", stdin=log_of(*TICKS))
        self.assertEqual((result["time_ns"], result["cost_centres"][0]["name"]), (None, "<id 2>"))
        self.assertIn("no definition", result["notes"][0])

    def test_a_log_with_no_profile_gets_the_flags(self):
        self.assert_refused(b"-prof", recorded("healthy-fold.eventlog"))
