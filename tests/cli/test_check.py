"""`check` accepts what runtimes write, and each of its rules can fire."""

import gzip
import shutil
import unittest

from harness import END, PUBLIC, ROOT, UNSOUND, contents, event, needs_public, recorded, sound_logs
from schedules import (
    MVAR,
    YIELD,
    ModelCase,
    cap_created,
    counters,
    create,
    label,
    log,
    migrate,
    run,
    stop,
    wake,
)


def collection(time):
    """GC_START, SYNC, STATS, END and HEAP_SIZE, as a leader posts them."""
    stats = event(53, time + 4, "IHQQQIQQQ", 0, 0, 0, 0, 0, 1, 0, 0, 0)
    size = event(50, time + 5, "IQ", 0, 1 << 20)
    parts = [event(9, time), event(54, time + 3), stats, event(10, time + 2), size]
    return dict(zip(["gc_start", "gc_sync", "gc_stats", "gc_end", "gc_size"], parts))


# A sound run, with a name for each event: capability 0, capability 1, and the process.
SOUND = [
    {
        "counters_0": counters(5),
        "create_1": create(10, 1),
        "run_1": run(20, 1),
        "create_2": create(30, 2),
        "spark_a": event(35, 31),
        "spark_b": event(35, 32),
        "yield_1": stop(40, 1, YIELD),
        "migrate_2": migrate(50, 2, 1),
        "create_3": create(55, 3),
        "run_3": run(60, 3),
        "take_spark": event(38, 65),
        "finish_3": stop(70, 3),
        **collection(80),
        "counters_1": counters(90, created=2, converted=1, remaining=1),
        "rerun_1": run(100, 1),
        "pause_1": stop(110, 1, YIELD),
        "migrate_1": migrate(120, 1, 1),
        "counters_2": counters(125, created=2, converted=1, remaining=1),
    },
    {
        "run_2": run(60, 2),
        "finish_2": stop(75, 2),
        "last_run_1": run(130, 1),
        "finish_1": stop(140, 1),
    },
    {
        "cap_0": cap_created(1, 0),
        "cap_1": cap_created(2, 1),
        "task": event(55, 3, "QHQ", 0xA0, 0, 77),
        "task_moves": event(56, 50, "QHH", 0xA0, 0, 1),
        "task_returns": event(56, 60, "QHH", 0xA0, 1, 0),
        "task_ends": event(57, 141, "Q", 0xA0),
        "task_again": event(55, 142, "QHQ", 0xA0, 0, 78),
        "mark": event(200, 143),
        "marked": event(201, 144, "I", 5),
        "sweep": event(204, 145),
        "swept": event(205, 146),
        "disable": event(47, 150, "H", 1),
        "enable": event(48, 151, "H", 1),
        "disable_again": event(47, 152, "H", 1),
        "delete_1": event(46, 160, "H", 1),
        "delete_0": event(46, 161, "H", 0),
    },
]


def edited(remove=(), swap=(), repeat=None, **replace):
    buffers = []
    for events in SOUND:
        names = [name for name in events if name not in remove]
        if swap and swap[0] in names:
            a, b = map(names.index, swap)
            names[a], names[b] = names[b], names[a]
        events = {**events, **replace}
        buffers.append([events[name] * (2 if name == repeat else 1) for name in names])
    return log(*buffers[:2], process=buffers[2])


class Accepts(ModelCase):
    def test_recorded_logs(self):
        for name in sound_logs():
            with self.subTest(name):
                self.assertIn(b"sound", self.output("check", recorded(name + ".eventlog")))

    @needs_public
    def test_public_logs(self):
        paths = [*PUBLIC.glob("*/*.eventlog"), *PUBLIC.glob("*/*.eventlog.zst")]
        self.assertGreater(len(paths), 30)
        for path in paths:
            with self.subTest(path.name):
                self.evscope("check", path, code=int(path.name == "testlog-part.eventlog"))

    def test_the_run_that_the_rules_are_tried_on(self):
        self.assert_has(self.ask("check", edited()), sound=True, anomalies=[])

    def test_oddities_of_real_runtimes(self):
        late = [create(1, 1), run(2, 1), create(3, 2), stop(4, 1), run(5, 2)]
        late += [wake(6, 1, 0), label(7, 1, b"dead"), wake(8, 2, 0), stop(9, 2, MVAR)]
        self.ask("check", log(late + [run(10, 2), stop(11, 2)]))

    def test_a_callback_may_finish_twice(self):
        once = [create(1, 1), run(2, 1), stop(3, 1), run(4, 1)]
        self.assertEqual(self.ask("threads", log(once + [stop(5, 1)]))["thread_count"], 1)
        self.ask("check", log(once + [stop(5, 1)]))
        self.ask("check", log(once + [stop(5, 1, YIELD)]), code=1)

    def test_a_task_may_move_without_an_event(self):
        self.ask("check", edited(remove=["task_moves"]))

    def test_a_log_that_joins_mid_run(self):
        self.ask("check", log([stop(5, 9, YIELD), run(6, 4)], [run(7, 8), stop(8, 8)]))

    def test_a_merge_with_a_log_that_joins_mid_run(self):
        merged = self.folder / "merged.eventlog"
        self.evscope("merge", merged, recorded("fork.eventlog"), recorded("fork.child.eventlog"))
        self.ask("check", merged)

    def test_equal_times_on_two_capabilities(self):
        here = [run(5, 1), stop(5, 1, YIELD), migrate(5, 1, 1)]
        there = [create(1, 1), run(2, 1), stop(5, 1, YIELD), migrate(5, 1, 0), run(5, 1)]
        self.ask("check", log(here, there + [stop(6, 1)]))

    def test_concatenated_and_restarted_logs(self):
        self.ask("check", edited() + edited())
        self.ask("check", log([create(1, 1), run(2, 1)]) + log([stop(9, 1)], process=[]))

    @unittest.skipUnless(shutil.which("ghc"), "ghc is not installed")
    def test_fresh_logs(self):
        program, path = self.folder / "stress", self.folder / "stress.eventlog"
        flags = ["-v0", "-threaded", "-eventlog", "-rtsopts", "-outputdir", self.folder]
        self.run_program("ghc", *flags, ROOT / "tests/cli/programs/Stress.hs", "-o", program)
        for options in ["-l", "-lf -N4 -A64k", "-ln -N2 --nonmoving-gc", "-l -N2"]:
            with self.subTest(options):
                # GHC 9.0.2's non-moving collector can crash when capabilities are added or removed.
                mode = ["fixed-caps"] if "nonmoving" in options else []
                self.run_program(program, *mode, "+RTS", *options.split(), f"-ol{path}")
                self.assertEqual(self.ask("check", path, code=None)["anomalies"], [])
        stuck = {row["label"]: row["cause"] for row in self.ask("threads", path)["still_blocked"]}
        self.assert_has(stuck, **{"stuck-mvar": "mvar", "stuck-stm": "stm"})


class Rejects(ModelCase):
    def rules(self, data):
        return [each["rule"] for each in self.ask("check", data, code=1)["anomalies"]]

    def test_each_rule_fires(self):
        cases = [
            (["thread-unknown"], edited(remove=["create_3"])),
            (["thread-create"], edited(repeat="create_2")),
            (["thread-stop"], edited(remove=["run_2"])),
            (["thread-running"], edited(remove=["pause_1"])),
            (["thread-running"], edited(repeat="run_3")),
            (["thread-cap"], edited(remove=["migrate_2"])),
            (["thread-in-gc"], edited(remove=["finish_3"])),
            (["thread-time"], edited(swap=["run_2", "finish_2"])),
            (["cap-busy"], edited(remove=["finish_2"])),
            (["cap-create"], edited(repeat="cap_1")),
            (["cap-enable"], edited(remove=["enable"])),
            (["cap-unknown"], edited(repeat="delete_1")),
            (["cap-unknown"] * 4, edited(remove=["cap_1"])),
            (["task-create"], edited(remove=["task_ends"])),
            (["task-unknown"] * 3, edited(remove=["task"])),
            (["spark-thread"], edited(remove=["run_3", "finish_3"])),
            (["spark-events"], edited(remove=["spark_b"])),
            (["spark-counters"], edited(counters_2=counters(125, created=1, converted=1))),
            (["gc-order"], edited(remove=["gc_sync"])),
            (["gc-repeat"], edited(repeat="gc_size")),
            (["gc-runs-thread"], edited(remove=[*list(collection(0))[1:], "counters_1"])),
            (["nonmoving-order"], edited(remove=["marked"])),
        ]
        for number, (rules, data) in enumerate(cases):
            with self.subTest(number=number, rule=rules[0]):
                self.assertEqual(self.rules(data), rules)

    def test_an_anomaly_says_where_and_what(self):
        data = edited(remove=["migrate_2"])
        answer = self.ask("check", data, code=1)
        self.assert_has(answer, sound=False, verdict="inconsistent")
        anomaly = answer["anomalies"][0]
        self.assert_has(anomaly, time_ns=60, cap=1, offset=data.index(run(60, 2)))
        self.assertIn("owns", anomaly["expected"])
        self.assertIn("thread 2, which is on capability 0", anomaly["found"])

    def test_unsound_recorded_logs(self):
        verdicts = {name: self.ask("check", name, code=1)["verdict"] for name in UNSOUND}
        unfinished = {"killed": "unfinished", "killed-early": "unfinished"}
        self.assertEqual(verdicts, {**unfinished, "ghc96-time-and-heap": "damaged"})

    def test_a_cut_explains_what_is_missing(self):
        data = contents(recorded("spans.eventlog"))
        for size in range(5000, len(data), len(data) // 7):
            self.assertEqual(self.rules(data[:size]), ["cut-short"], size)

    def test_a_gap_explains_what_is_missing(self):
        data = contents(recorded("mvar-contention.eventlog"))
        for at in range(9000, len(data) - 9000, len(data) // 12):
            rules = self.rules(data[:at] + bytes(700) + data[at:][700:])
            self.assertEqual(len(rules), 1, (at, rules))

    def test_faults_of_the_container(self):
        data = contents(recorded("healthy-par.eventlog"))
        self.assertEqual(self.rules(data.replace(b"\n", b"\r\n")), ["translated-newlines"])
        self.assertEqual(self.rules(data + b"junk"), ["trailing-bytes"])
        self.assertEqual(self.rules(data.removesuffix(END)), ["cut-short"])
        packed = bytearray(gzip.compress(data))
        packed[-6] ^= 1  # in the CRC
        self.assertIn("compression", self.rules(bytes(packed)))

    def test_lists_the_first_and_counts_all(self):
        data = log([create(1, 1)] + [stop(10 + i, 1, YIELD) for i in range(300)])
        answer = self.ask("check", data, "--top", "3", code=1)
        self.assertEqual([each["time_ns"] for each in answer["anomalies"]], [10, 11, 12])
        self.assertEqual(answer["rules"], [{"rule": "thread-stop", "count": 300}])

    def test_reads_a_pipe(self):
        self.evscope("check", "-", stdin=edited())
        self.evscope("check", "-", stdin=edited(remove=["task"]), code=1)
