import json
import re
import struct
import unittest

from harness import END, NO_CAP, PUBLIC, VARIABLE, block, contents, event, header, header_of
from harness import needs_peer, needs_public, recorded, sound_logs, variable
from rewriting import RewriteCase, read_events, read_header

START_UP = {25, 27, 29, 30, 32, 33, 43, 45, 52}


class Verbatim(RewriteCase):
    def assert_copied(self, path):
        with self.subTest(path.name):
            self.assertTrue(self.evscope("cut", path, "-o", "-").stdout == contents(path))

    def test_recorded_logs(self):
        for name in sound_logs():
            self.assert_copied(recorded(name + ".eventlog"))

    @needs_public
    def test_public_logs(self):
        paths = [*PUBLIC.rglob("*.eventlog"), *PUBLIC.rglob("*.eventlog.zst")]
        whole = [path for path in paths if contents(path).endswith(END)]
        self.assertGreater(len(whole), 30)
        for path in whole:
            self.assert_copied(path)

    def test_unknown_events_empty_blocks_and_a_restart_through_a_pipe(self):
        head = header({1: 6, 18: 14, 300: 3, 301: VARIABLE})
        first = head + event(300, 5, "3s", b"abc") + block(1)
        first += block(0, event(1, 10, "IH", 1, 77), variable(301, 11, b"\0\xff"))
        stray = event(18, 20, "IQH", 24 + len(head), 30, NO_CAP)
        log = first + END + stray + head + block(0, event(1, 40, "IH", 1, 78)) + END
        self.assertEqual(self.output("cut", "-", "-o", "-", stdin=log), log)

    def test_a_killed_log_gets_an_end(self):
        killed = recorded("killed.eventlog")
        self.rewrite("cut", killed, warns=b"cut short")
        self.assertEqual(self.output("show", self.out), self.evscope("show", killed).stdout)


class Filters(RewriteCase):
    def test_a_window_keeps_its_events_the_header_and_start_up(self):
        log = contents(recorded("healthy-par.eventlog"))
        events = read_events(log, tight=False)
        times = sorted(each.time for each in events)
        first, last = times[len(times) // 3], times[len(times) // 2]
        cut = self.rewrite("cut", log, "--from", f"{first}ns", "--until", f"{last}ns")
        kept = read_events(cut)

        self.assertEqual(cut[: read_header(cut)[1]], header_of("healthy-par"))
        inside = [each for each in events if first <= each.time <= last]
        self.assertEqual([each for each in kept if each.time >= first], inside)
        start_up = [each for each in events if each.id in START_UP]
        self.assertEqual([each for each in kept if each.id in START_UP], start_up)
        earlier = {each.id for each in kept if each.time < first}
        self.assertLessEqual(earlier, START_UP | {9, 34, 44, 49, 55})

    def test_the_start_is_marked_and_the_mark_survives(self):
        head = header_of("healthy-par")
        marked = head + event(18, 10**8, "IQH", 24, 10**8, NO_CAP) * 2
        cut = self.rewrite("cut", recorded("healthy-par.eventlog"), "--from", "100ms")
        self.assertTrue(cut.startswith(marked))
        for words in (["scrub"], ["cut", "--cap", "0"]):
            self.assertTrue(self.output(*words, "-", "-o", "-", stdin=cut).startswith(marked))
        repaired = self.evscope("repair", "-", "-o", "-", stdin=cut[:-2]).stdout
        self.assertTrue(repaired.startswith(marked.removeprefix(head), read_header(repaired)[1]))

    def test_stats_of_the_window_are_those_of_the_original(self):
        def figures(*arguments):
            report = json.loads(self.evscope("stats", "--json", *arguments).stdout)
            return [report[key] for key in ("allocated_bytes", "copied_bytes", "sparks")]

        log = recorded("healthy-par.eventlog")
        self.rewrite("cut", log, "--from", "100ms")
        self.assertEqual(figures(self.out), figures("--from", "100ms", log))
        in_a_fleet = json.loads(self.output("stats", "--json", self.out, log).splitlines()[0])
        self.assertEqual(in_a_fleet["allocated_bytes"], figures("--from", "100ms", log)[0])

    def test_lost_events_stay_known(self):
        def figures(*arguments):
            report = json.loads(self.evscope("gc", "--json", *arguments).stdout)
            return report.get("lower_bounds"), report["collections"], report["pause"]

        whole = contents(recorded("healthy-par.eventlog"))
        middle = len(whole) // 3
        overwritten = self.file(whole[:middle] + bytes(500) + whole[middle:][500:])
        killed = recorded("killed.eventlog")
        repaired = self.file(self.rewrite("repair", killed, warns=b""), "repaired.eventlog")
        for log, *window in ([overwritten], [killed, "--until", "1h"], [repaired, "--from", "1ns"]):
            with self.subTest(log.name):
                self.rewrite("cut", log, *window, warns=b"")
                found = figures(self.out)
                self.assertIn("collections", found[0])
                self.assertEqual(found, figures(log, *window))
                self.evscope("check", self.out)

    def test_each_filter_keeps_what_show_prints(self):
        log = self.plain(recorded("spans.eventlog"))
        for options in (
            ["--cap", "1"],
            ["--thread", "7"],
            ["--type", "gc_start,user_msg"],
            ["--match", "START"],
        ):
            with self.subTest(options):
                self.rewrite("cut", log, *options)
                chosen = self.shown(log, *options)
                self.assertGreater(len(chosen), 0)
                self.assertEqual(self.shown(self.out, *options), chosen)
                self.assertLess(len(self.shown(self.out)), len(chosen) + 1000)

    def test_markers(self):
        marks = [variable(58, 10 * i, text) for i, text in enumerate([b"a", b"b", b"c", b"d"], 1)]
        log = header({18: 14, 58: VARIABLE}) + block(0, *marks) + END
        kept = read_events(self.rewrite("cut", log, "--from", "b", "--until", "c"))
        self.assertEqual([each.payload for each in kept], [b"b", b"c"])

    def test_nothing_chosen_is_said(self):
        self.rewrite("cut", recorded("healthy-fold.eventlog"), "--from", "1h", warns=b"no event")

    def test_a_log_without_block_markers_gets_none(self):
        head, run = header({1: 4}), event(1, 20, "I", 1)
        cut = self.rewrite("cut", head + event(1, 10, "I", 1) + run + END, "--until", "15ns")
        self.assertEqual(cut, head + event(1, 10, "I", 1) + END)

    @needs_peer
    def test_the_peer_reads_a_cut(self):
        for name in ("healthy-par", "ghc96-leak-hi", "prof-time-par"):
            with self.subTest(name):
                self.rewrite("cut", recorded(name + ".eventlog"), "--from", "20ms")
                self.assertEqual(self.peer_shown(self.out), self.shown(self.out))


class Definitions(RewriteCase):
    def test_only_those_of_named_threads_and_live_tasks(self):
        labels = [variable(44, 10 + id, struct.pack(">I", id) + b"name") for id in (1, 2)]
        tasks = [event(55, 5, "QHQ", 9, 0, 1), event(57, 6, "Q", 9), event(55, 7, "QHQ", 9, 0, 2)]
        tasks += [event(55, 8, "QHQ", 8, 0, 3), event(57, 110, "Q", 9)]
        log = header_of("healthy-par") + block(0, *labels, event(1, 100, "I", 2))
        kept = read_events(self.rewrite("cut", log + block(NO_CAP, *tasks) + END, "--from", "50ns"))
        self.assertEqual(
            [(each.id, each.time) for each in kept], [(44, 12), (1, 100), (55, 7), (57, 110)]
        )

    def test_the_last_running_totals_before_the_window(self):
        totals = [event(49, time, "IQ", 0, time) for time in (10, 20, 60)]
        totals += [event(34, time, "7Q", *[time] * 7) for time in (11, 21, 61)]
        log = header_of("healthy-par") + block(0, *totals) + block(1, totals[0]) + END
        kept = read_events(self.rewrite("cut", log, "--from", "50ns"))
        self.assertEqual([each.time for each in kept], [20, 60, 21, 61])

    def test_the_end_of_a_collection_is_not_split(self):
        ending = [event(54, 21), event(53, 22) + bytes(58), event(10, 20)]
        log = header_of("healthy-par") + block(0, event(9, 10), *ending) + END
        for window in (["--from", "22ns"], ["--from", "15ns", "--until", "20ns"]):
            kept = read_events(self.rewrite("cut", log, *window))
            self.assertEqual([each.id for each in kept], [54, 53, 10])

    def test_cost_centres(self):
        kept = read_events(self.rewrite("cut", recorded("prof-time.eventlog"), "--type", "167"))
        stacks = b"".join(each.payload[13:] for each in kept if each.id == 167)
        used = {id for (id,) in struct.iter_unpack("4s", stacks)}
        self.assertGreater(len(used), 3)
        self.assertEqual({each.payload[:4] for each in kept if each.id == 161}, used)
        self.assertIn(168, {each.id for each in kept})

    def test_info_tables_and_the_ends_of_a_census(self):
        log = recorded("ghc96-leak-hi.eventlog")
        self.rewrite("cut", log, "--type", "heap_prof_sample_string")
        kept = read_events(self.out.read_bytes())
        sampled = {int(each.payload[9:-1], 16) for each in kept if each.id == 164}
        tables = b"\n".join(self.shown(log, "--type", "ipe"))
        defined = {int(text, 16) for text in re.findall(rb"Info Table: ([0-9a-f]+)", tables)}
        found = {int.from_bytes(each.payload[:8], "big") for each in kept if each.id == 169}
        self.assertTrue(found)
        self.assertEqual(found, sampled & defined)
        census = "".join({162: "(", 164: ".", 165: ")"}.get(each.id, "") for each in kept)
        self.assertRegex(census, r"^(\(\.+\))+$")

    def test_ticky_counters_that_are_defined_after_the_window(self):
        sample = event(211, 10, "4Q", 7, 1, 2, 3)
        counters = [variable(210, 90, struct.pack(">QH", id, 1) + b"k\0f\0") for id in (7, 8)]
        log = header({18: 14, 210: VARIABLE, 211: 32}) + block(NO_CAP, sample, *counters) + END
        kept = read_events(self.rewrite("cut", log, "--until", "20ns"))
        self.assertEqual([(each.id, each.payload[7]) for each in kept], [(211, 7), (210, 7)])


if __name__ == "__main__":
    unittest.main()
