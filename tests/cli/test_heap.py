"""`heap` against the runtime's .hp files, and on made-up profiles whose figures are known."""

import csv
import gzip
import io
import re
import statistics
import struct
from collections import Counter

from harness import PUBLIC, RECORDED, contents, event, needs_public, recorded, variable
from profile_support import (
    MS,
    ProfileCase,
    cost_centre,
    exit_event,
    info_table,
    log_of,
    marker,
    stack,
    zstrings,
)

HP_HEADER = b'JOB "a"\nDATE "d"\nSAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\n'
DAMAGED = "ghc96-time-and-heap"


def read_hp(data):
    """(seconds, {label: bytes}) for each sample but the empty ones at either end."""
    samples = []
    for time, rows in re.findall(r"BEGIN_SAMPLE (\S+)\n(.*?)END_SAMPLE", data.decode(), re.S):
        sizes = Counter()
        for row in rows.splitlines():
            label, size = row.rsplit("\t", 1)
            sizes[label] += int(size)
        samples.append((float(time), +sizes))
    return samples[1:] if samples[-1][1] else samples[1:-1]


def as_in_hp(sizes):
    """A .hp file numbers its stacks, and shortens those above 24 characters."""
    names = (re.sub(r"^\(\d+\)", "", label) for label in sizes)
    return sorted(zip((name[:21] for name in names), sizes.values()))


def begin(breakdown, module=b""):
    return variable(160, 1, struct.pack(">BQI", 0, MS, breakdown) + zstrings(module, *[b""] * 6))


def value(time, key, size):
    if isinstance(key, tuple):
        return variable(163, time, struct.pack(">BQ", 0, size) + stack(key))
    return variable(164, time, struct.pack(">BQ", 0, size) + key + b"\0")


def census(time, *values):
    rows = b"".join(value(time, *each) for each in values)
    return event(162, time, "Q", 0) + rows + event(165, time, "Q", 0)


# "spike" has the highest peak, "level" the largest area and "leak" the fastest growth.
SHAPES = log_of(
    begin(7),
    census(1000 * MS, (b"level", 500), (b"spike", 900)),
    census(2000 * MS, (b"level", 500), (b"leak", 200)),
    census(4000 * MS, (b"level", 500), (b"leak", 600)),
    before=marker(1900 * MS, b"warm"),
)


class HeapCase(ProfileCase):
    command = "heap"

    def censuses(self, *arguments, **options):
        """The result, and {label: bytes} for each of its censuses."""
        result = self.json("--series", *arguments, **options)
        sizes = {each["time_ns"]: Counter() for each in result["censuses"]}
        for row in result["series"]:
            sizes[row["time_ns"]][row["label"]] += row["bytes"]
        return result, list(sizes.values())

    def names(self, *arguments, stdin=SHAPES):
        return [band["name"] for band in self.json("-", *arguments, stdin=stdin)["bands"]]


class AgainstTheRuntime(HeapCase):
    def test_every_value_of_every_log_is_that_of_its_hp_file(self):
        files = [path for path in RECORDED.glob("*.hp") if path.stem != DAMAGED]
        self.assertGreaterEqual(len(files), 8)
        for path in files:
            with self.subTest(path.stem):
                _, found = self.censuses(recorded(path.stem + ".eventlog"))
                expected = [as_in_hp(sizes) for _, sizes in read_hp(path.read_bytes())]
                self.assertEqual([as_in_hp(sizes) for sizes in found], expected)

    def test_retainers_are_those_of_the_hp_file_but_for_many(self):
        path = RECORDED.parent / "retainers" / "retainers.eventlog"
        result, found = self.censuses(path)
        expected = [sizes for _, sizes in read_hp(path.with_suffix(".hp").read_bytes())]
        self.assertGreater(sum(sizes.pop("MANY") for sizes in expected), 0)
        self.assertEqual(found, expected)
        text = self.output("heap", "--top", "0", path).decode()
        for band in result["bands"]:  # several are called "CAF"
            self.assertIn(band["label"], text)

    def test_a_damaged_log_keeps_every_census_and_invents_nothing(self):
        result, found = self.censuses(recorded(DAMAGED + ".eventlog"), warning=b"at byte")
        expected = read_hp(recorded(DAMAGED + ".hp").read_bytes())
        self.assertEqual(len(found), len(expected))
        for about, ours, (_, theirs) in zip(result["censuses"], found, expected):
            self.assertFalse(Counter(as_in_hp(ours)) - Counter(as_in_hp(theirs)))
            self.assertTrue(about["partial"] or as_in_hp(ours) == as_in_hp(theirs))
        self.assertLessEqual(sum(about["partial"] for about in result["censuses"]), 2)

    def assert_figures(self, path, data):
        samples = read_hp(data)
        times = [time for time, _ in samples]
        result = self.json(path)
        self.assertEqual(
            [each["time_ns"] for each in result["censuses"]], [round(t * 1e9) for t in times]
        )
        self.assertEqual(result["peak_bytes"], max(sum(sizes.values()) for _, sizes in samples))
        self.assertEqual(result["band_count"], len({label for _, s in samples for label in s}))
        for band in result["bands"][:60]:
            sizes = [each[band["label"]] for _, each in samples]
            steps = zip(times, times[1:], sizes, sizes[1:])
            area = sum((until - since) * (a + b) / 2 for since, until, a, b in steps)
            slope = statistics.linear_regression(times, sizes).slope
            found = (band["peak_bytes"], band["first_bytes"], band["last_bytes"])
            self.assertEqual(found, (max(sizes), sizes[0], sizes[-1]))
            self.assertAlmostEqual(band["area_byte_seconds"], area, delta=0.01)
            self.assertAlmostEqual(band["growth_bytes_per_second"], slope, delta=0.51)

    def test_figures_of_hp_files(self):
        for path in RECORDED.glob("*.hp"):
            with self.subTest(path.name):
                self.assert_figures(path, path.read_bytes())

    @needs_public
    def test_public_hp_files(self):
        plain, packed = PUBLIC / "others/2022-genenet.hp", PUBLIC / "others/2018-describe2.hp.gz"
        self.assert_figures(plain, plain.read_bytes())
        self.assert_figures(packed, gzip.decompress(packed.read_bytes()))
        self.assert_refused(b"-i0.01", PUBLIC / "others/2014-nearly-empty.hp")

    @needs_public
    def test_public_logs_agree_with_the_listing_of_ghc_events(self):
        flags = {"sleep.h": "-hc", "sleep.hC": "-hc", "sleep.hd": "-hd", "sleep.hm": "-hm"}
        flags |= {"sleep.hy": "-hy", "stop.hT": "-hT", "biographical-samples": "-hb"}
        for name, flag in flags.items():
            with self.subTest(name):
                log, listing = sorted(
                    (PUBLIC / "ghc-events").glob(name + ".eventlog*"), key=lambda p: len(p.name)
                )
                parts = contents(listing).split(b": start heap prof sample")[1:]
                expected = [sum(map(int, re.findall(rb"residency (\d+)", each))) for each in parts]
                result = self.json(log)
                self.assertEqual([each["total_bytes"] for each in result["censuses"]], expected)
                self.assertEqual(result["breakdown_flag"], flag)

    def test_info_tables_are_named_or_explained(self):
        result = self.json(recorded("ghc96-leak-hi.eventlog"))
        nameless, band = result["bands"][:2]
        found = [band[key] for key in ("label", "name", "location", "peak_bytes")]
        self.assertEqual(found, ["0x40b450", "Response", "CacheGrowth.hs:12:61", 9_335_688])
        self.assertEqual((nameless["name"], nameless["location"]), (nameless["label"], None))
        self.assertIn("-finfo-table-map", result["notes"][0])

    def test_a_stack_has_the_location_of_its_innermost_centre(self):
        band = self.json(recorded("heap-hc.eventlog"))["bands"][0]
        self.assertEqual(band["name"], "parse.s/parse/main.records/main/Main.CAF")
        self.assertEqual(band["location"], "Pipeline.hs:11:15-33")

    def test_biographical_censuses_have_their_own_times_not_that_of_the_exit(self):
        result = self.json(recorded("heap-hb.eventlog"), "--until", "2.7s")
        self.assertEqual((result["census_count"], result["last_ns"]), (10, 2_671_523_533))


class Choosing(HeapCase):
    def test_orders(self):
        self.assertEqual(self.names(), ["spike", "leak", "level"])
        self.assertEqual(self.names("--sort=area"), ["level", "leak", "spike"])
        self.assertEqual(self.names("--sort=growth"), ["leak", "level", "spike"])
        self.assert_refused(b"peak, area or growth", "--sort=size", "-")

    def test_an_instant_is_the_nearest_census(self):
        for when in ("2.9s", "warm"):
            result = self.json("-", "--at", when, stdin=SHAPES)
            sizes = [(band["name"], band["at_bytes"]) for band in result["bands"]]
            self.assertEqual(sizes, [("level", 500), ("leak", 200), ("spike", 0)])

    def test_patterns(self):
        self.assertEqual(self.names("--include=^le", "--exclude=k$"), ["level"])
        self.assertEqual(self.names("--include=ak|none", "--match=spi"), ["spike", "leak"])
        self.assertEqual(self.names("--match=."), [])
        self.assertEqual(self.json("-", "--exclude=spike", stdin=SHAPES)["peak_bytes"], 1100)
        self.assert_refused(b"no regular expression", "--include=[", "-")

    def test_windows(self):
        self.assertEqual(self.names("--from=warm"), ["leak", "level"])
        self.assert_refused(b"none of its 3 heap censuses", "--from=5s", "-", stdin=SHAPES)
        self.assert_refused(b"only an eventlog has markers", "--from=x", recorded("heap-hb.hp"))

    def test_text_and_csv(self):
        text = self.output("heap", "--top=2", "-", stdin=SHAPES).decode()
        self.assertRegex(text, r"600 B +300 B +31.6% +\+200 B/s +▁▃█ +leak\n  1 more row ")
        table = self.output("heap", "--csv", "--table=censuses", "-", stdin=SHAPES).decode()
        rows = csv.DictReader(io.StringIO(table))
        self.assertEqual([row["total_bytes"] for row in rows], ["1400", "700", "1100"])
        self.assert_refused(b"bands, censuses, figures", "--table=x", "-", stdin=SHAPES)


class UnusualLogs(HeapCase):
    def test_a_log_with_no_profile_gets_the_flags(self):
        self.assert_refused(b"+RTS -l -hT", recorded("healthy-fold.eventlog"))
        self.assert_refused(b"flush-interval", recorded("killed.eventlog"))

    def test_retainers_eras_and_restrictions(self):
        for number, flag, label in (5, "-hr", b"(2)SYSTEM,main"), (9, "-he", b"12"):
            result = self.json("-", stdin=log_of(begin(number, b"A"), census(MS, (label, 8))))
            self.assertEqual(result["breakdown_flag"], flag)
            self.assertEqual(result["restricted_to"], {"module": "A"})
            self.assertEqual(result["bands"][0]["label"], label.decode())

    def test_addresses_are_joined_by_value_among_many(self):
        tables = [info_table(16 * n, b"sat_s%d_info" % n, b"f%d" % n) for n in range(50_000)]
        sizes = (b"0x10", 3), (b"000000000009FFF0", 2), (b"0x11", 1)
        log = log_of(*tables, begin(8), census(MS, *sizes))
        self.assertEqual(self.names(stdin=log), ["f1", "f40959", "0x11"])

    def test_equal_stacks_add_up_and_undefined_centres_show_their_ids(self):
        log = log_of(cost_centre(1, b"f"), census(MS, ((2, 1), 8), ((2, 1), 16), ((), 4)))
        result, found = self.censuses("-", stdin=log)
        self.assertEqual(found, [{"<id 2>/f": 24, "MAIN": 4}])
        self.assertIn("no definition", result["notes"][0])

    def test_an_unfinished_census_is_left_out(self):
        result = self.json("-", stdin=SHAPES[:-25], warning=b"cut short")
        self.assertEqual([each["total_bytes"] for each in result["censuses"]], [1400, 700])

    def test_a_census_joined_midway_does_not_look_like_growth(self):
        whole = [census(n * MS, (b"a", 8), (b"b", 8)) for n in (2, 3)]
        result = self.json("-", stdin=log_of(value(MS, b"b", 8), event(165, MS, "Q", 0), *whole))
        self.assertEqual([band["growth_bytes_per_second"] for band in result["bands"]], [0, 0])
        self.assertEqual(result["censuses"][0]["lower_bounds"], ["total_bytes"])

    def test_a_restart_goes_on_but_another_run_is_kept_apart(self):
        first = [cost_centre(1, b"f"), census(100 * MS, ((1,), 8))]
        restarted = log_of(*first) + log_of(census(200 * MS, ((1,), 16)))
        self.assertEqual(self.censuses("-", stdin=restarted)[1], [{"f": 8}, {"f": 16}])

        two = log_of(*first, exit_event(101 * MS))
        two += log_of(cost_centre(1, b"g"), census(200 * MS, ((1,), 16)))
        self.assertEqual(self.censuses("-", stdin=two, warning=b"2 separate runs")[1], [{"f": 8}])
        self.assertEqual(self.censuses("-", "--run=2", stdin=two)[1], [{"g": 16}])
        self.assert_refused(b"no such --run", "--run=3", "-", stdin=two)

    def test_values_beyond_what_memory_holds_come_back_whole(self):
        rows = [
            b"".join(b"%d\t%d\n" % (band, (n + band) << 40) for band in range(1, 1001))
            for n in (0, 1)
        ]
        samples = (b"BEGIN_SAMPLE %d\n%sEND_SAMPLE %d\n" % (n, rows[n % 2], n) for n in range(300))
        _, found = self.censuses("-", "--top=1", stdin=HP_HEADER + b"".join(samples))
        self.assertEqual(found, [{"1000": 1000 << 40}, {"1000": 1001 << 40}] * 150)


class UnusualFiles(HeapCase):
    data = recorded("heap-hb.hp").read_bytes()

    def test_other_ways_to_store_it(self):
        expected = self.json(self.file(self.data, "named.eventlog"))
        for variant in (
            gzip.compress(self.data),
            b"\xef\xbb\xbf" + self.data.replace(b"\n", b"\r\n"),
            self.data.rstrip(),
            self.data.replace(b"\n", b" \r\n", 20) + b"  \n\n",
            self.data.replace(b"\t", b"    "),
            re.sub(rb"(SAMPLE \d+)\.", rb"\1,", self.data),
            self.data.replace(b"\nBEGIN_SAMPLE 0.2", b"\nMARK 0.1\nBEGIN_SAMPLE 0.2"),
        ):
            self.assertEqual(self.json("-", stdin=variant), expected)

    def test_a_cut_never_yields_a_shortened_number(self):
        cut = self.data[: self.data.rindex(b"VOID\t") + 8]
        _, found = self.censuses("-", stdin=cut, warning=b"cut short")
        self.assertEqual(found, [sizes for _, sizes in read_hp(self.data)[:-1]])

    def test_a_bad_line_is_named(self):
        spoilt = self.data.replace(b"VOID\t", b"VOID\tx", 1)
        result = self.json("-", stdin=spoilt, warning=b"line 8 ")
        self.assertEqual([each["partial"] for each in result["censuses"]], [True] + [False] * 9)

    def test_empty_censuses_inside_count_and_so_do_further_runs(self):
        rows = [b"", b"a b\t8\n", b"", b"a b\t16\n", b""]
        samples = (b"BEGIN_SAMPLE %d\n%sEND_SAMPLE %d\n" % (n, r, n) for n, r in enumerate(rows))
        _, found = self.censuses("-", "--run=2", stdin=self.data + HP_HEADER + b"".join(samples))
        self.assertEqual(found, [{"a b": 8}, {}, {"a b": 16}])

    def test_refusals(self):
        self.assert_refused(b"seconds and bytes", "-", stdin=self.data.replace(b"bytes", b"words"))
        self.assert_refused(b"CR alone", "-", stdin=self.data.replace(b"\n", b"\r"))
        self.assert_refused(b"limit of 4 MiB", "-", stdin=HP_HEADER + b"x" * 5_000_000)
        self.assert_refused(b"evscope ticky", recorded("ticky.ticky"))
