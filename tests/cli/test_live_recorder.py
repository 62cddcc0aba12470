"""The flight recorder of `evscope live`."""

import json
import signal

from harness import END, NO_CAP, VARIABLE, block, contents, event, header, header_of
from harness import needs_peer, recorded, variable
from live_support import LiveCase
from rewriting import event_lines
from schedules import label

HEADER = header_of("healthy-par")


class Recorder(LiveCase):
    def dump(self, log, *arguments, ended=True):
        """Feeds the log, perhaps without its end marker, and asks for a dump."""
        live = self.watch(*arguments, "-")
        live.send(log if ended else log[:-2])
        count = self.final("-", stdin=log)["events"]
        live.figures(lambda now: now["events"] == count)
        live.process.send_signal(signal.SIGUSR1)
        path = self.folder / live.message(r"wrote (\S+)")[1]
        self.assertEqual(live.end(signal.SIGINT), 0)
        return path

    def events(self, path):
        return [(int(line.split(b":")[0]), line) for line in event_lines(self.output("show", path))]

    def test_a_dump_is_the_sound_tail_of_the_log(self):
        for name, keep in [
            ("mvar-contention", "100ms"),
            ("imbalance", "64KiB"),
            ("sparks-full", "64KiB"),
            ("ghc96-flush", "70kB"),
            ("ghc96-leak-hi", "100ms"),
        ]:
            with self.subTest(name):
                source = recorded(name + ".eventlog")
                path = self.dump(contents(source), "--record", keep)
                self.evscope("check", path)
                whole, kept = self.events(source), self.events(path)
                self.assertLess(len(kept), len(whole))
                data = path.read_bytes()
                start_ns = int.from_bytes(data[data.index(b"datb") + 6 :][:8], "big")
                if keep == "100ms":
                    self.assertEqual(start_ns, whole[-1][0] - 10**8)
                # It may lack the rest of a collection that was under way at its start.
                ours = sorted(each for each in kept if each[0] >= start_ns)
                theirs = sorted(each for each in whole if each[0] >= start_ns)
                self.assertTrue(set(ours) <= set(theirs))
                self.assertGreater(len(ours), max(len(theirs) - 60, 10))
                self.assertIn(b"GHC-9.", data)

    def test_a_dump_is_sound_when_one_capability_has_flushed_further(self):
        log = contents(recorded("ghc96-flush.eventlog"))
        ends = [log.index(b"datb") + 4]
        while ends[-1] < len(log):
            ends.append(ends[-1] + int.from_bytes(log[ends[-1] + 10 :][:4], "big"))
        for number, end in enumerate(ends[-6:-3], 1):
            self.final("--dump-on-pause", "1ns", "--reorder", "1h", "-", stdin=log[:end])
            self.evscope("check", self.folder / f"flight-{number}.eventlog")

        # Thread 1 stops and moves in what capability 0 has yet to flush.
        log = HEADER + block(0, event(1, 5, "I", 1)) + block(1, event(1, 9, "I", 1)) + END
        self.evscope("check", self.dump(log, "--record", "1s", ended=False))

    def test_a_dump_of_a_running_program_gives_its_counts_as_lower_bounds(self):
        log = contents(recorded("healthy-par.eventlog"))
        for ended in [True, False]:
            path = self.dump(log, "--record", "1h", ended=ended)
            self.assertEqual(b"Events are lost" in self.output("stats", path), not ended)

    @needs_peer
    def test_ghc_events_reads_a_dump(self):
        path = self.dump(contents(recorded("mvar-contention.eventlog")), "--record", "50ms")
        theirs = self.run_program("ghc-events", "show", path).stdout
        self.assert_same_lines(self.output("show", path), theirs)

    def test_labels_of_living_threads_and_running_totals_are_carried(self):
        past = [label(1, 1, b"alive"), label(2, 2, b"gone"), event(49, 3, "IQ", 0, 1000)]
        finish = [event(1, 4, "I", 2), event(2, 5, "IHI", 2, 5, 0)]
        recent = [event(49, 10**10, "IQ", 0, 1234)]
        log = HEADER + block(0, *past, *recent) + block(1, *finish) + block(NO_CAP) + END
        data = self.dump(log, "--record", "1s").read_bytes()
        self.assertIn(b"alive", data)
        self.assertNotIn(b"gone", data[len(HEADER) :])
        self.assertEqual(self.stats(self.file(data))["allocated_bytes"], 234)

    def test_a_dump_has_the_definitions_that_a_cut_has(self):
        head = header({18: 14, 23: VARIABLE, 140: VARIABLE, 141: 20})
        past = [variable(23, 1, b"a version"), variable(140, 2, b"\0\0\0\7cycles")]
        log = head + block(NO_CAP, *past, event(141, 10**10, "IQQ", 7, 1, 99)) + END
        cut = self.file(self.output("cut", "--from", "9s", "-", "-o", "-", stdin=log))
        self.assertEqual(len(self.events(cut)), 3)
        self.assertEqual(self.events(self.dump(log, "--record", "1s")), self.events(cut))

    def test_many_definitions_leave_room_for_the_process(self):
        names = [variable(140, 1, bytes(4) + b"n" * 65000)] * 520  # above 32 MB
        rest = [variable(29, 2, bytes(4) + b"the runtime"), event(9, 10**10)]
        head = header({9: 0, 18: 14, 29: VARIABLE, 140: VARIABLE})
        log = head + b"".join(block(NO_CAP, each) for each in names + rest) + END
        self.assertTrue(b"the runtime" in self.dump(log, "--record", "1s").read_bytes())

    def test_a_long_pause_is_dumped_and_replaces_no_earlier_dump(self):
        earlier = self.file(b"precious", "slow-1.eventlog")
        log = contents(recorded("long-pauses.eventlog"))
        options = ["--record", "100ms", "--dump-prefix", "slow", "--dump-on-pause"]
        self.assertEqual(self.final(*options, "190ms", "-", stdin=log)["dumps"], 0)
        self.assertEqual(self.final(*options, "188ms", "-", stdin=log)["dumps"], 1)
        self.assertEqual(earlier.read_bytes(), b"precious")
        path = self.folder / "slow-2.eventlog"
        self.evscope("check", path)
        longest_ns = self.stats(path)["generations"][1]["max_pause_ns"]
        self.assertAlmostEqual(longest_ns / 1e6, 188.5, delta=0.1)  # by long-pauses.rts-S

    def test_watchers_with_one_prefix_lose_no_dump(self):
        log = contents(recorded("mvar-contention.eventlog"))
        count = self.final("-", stdin=log)["events"]
        watchers = [self.watch("--record", "1h", "-") for _ in range(4)]
        for live in watchers:
            live.send(log)
            live.figures(lambda now: now["events"] == count)
        for live in watchers:
            live.process.send_signal(signal.SIGUSR1)
        names = sorted(live.message(r"wrote (\S+)")[1] for live in watchers)
        self.assertEqual(names, [f"flight-{number}.eventlog" for number in (1, 2, 3, 4)])
        self.assertEqual(len({(self.folder / name).read_bytes() for name in names}), 1)

    def test_pauses_cause_a_bounded_number_of_dumps(self):
        live = self.watch("--dump-on-pause", "1ns", "--max-dumps", "1", "--reorder", "0", "-")
        log = contents(recorded("healthy-par.eventlog"))
        live.send(log)
        live.figures(lambda now: now["dumps"] == 1)
        live.send(log)
        live.message("no more")
        live.end()
        self.assertEqual(json.loads(live.lines[-1])["dumps"], 1)
