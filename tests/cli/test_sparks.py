"""`sparks`, against the runtime's own count and a run worked out by hand."""

import re

from harness import RECORDED, contents, event, recorded
from schedules import YIELD, ModelCase, counters, create, log, run, stop

KEYS = ["spark_count", "converted", "overflowed", "dud", "collected", "fizzled"]
MAKER = [counters(1), create(2, 1), counters(100, 5, 0, 5), counters(9000, 8, 0, 2)]
TAKER = [counters(1), create(3, 2), run(4, 2), event(39, 10, "H", 0), stop(50, 2, YIELD)]
TAKER += [run(1000, 2), event(38, 1020), stop(6020, 2), counters(9001, 1, 2, 1)]


class Sparks(ModelCase):
    def test_fates_equal_the_runtimes(self):
        names = ["sparks-overflow", "sparks-fizzle", "sparks-full", "healthy-par", "ghc96-sparks"]
        for name in names:
            line = re.search(rb"SPARKS: .*", contents(RECORDED / (name + ".rts-S")))[0]
            answer = self.ask("sparks", name)
            self.assertEqual([answer[key] for key in KEYS], [*map(int, re.findall(rb"\d+", line))])
            self.assertEqual(
                sum(cap["fizzled"] for cap in answer["capabilities"]), answer["fizzled"]
            )

    def test_a_duration_is_running_time(self):
        answer = self.ask("sparks", log(MAKER, TAKER))
        self.assert_has(answer["durations"][0], count=2, stolen=1, min_ns=60, max_ns=5000)
        self.assertEqual([row["count"] for row in answer["histogram"]], [1, 0, 1])

    def test_pools(self):
        answer = self.ask("sparks", log(MAKER, TAKER))
        self.assert_has(answer, spark_count=9, peak_pool=5, remaining=3)
        self.assertEqual([row["peak_pool"] for row in answer["pool"]], [5, 3])

    def test_a_sampled_peak_is_a_lower_bound(self):
        answer = self.ask("sparks", "sparks-full")  # every sample finds the pool just emptied
        self.assert_has(answer, created=20000, peak_pool=0, lower_bounds=["peak_pool"])

    def test_window_and_capability(self):
        data = log(MAKER, TAKER)
        self.assertEqual(self.ask("sparks", data, "--from", "200ns")["spark_count"], 4)
        self.assertEqual(self.ask("sparks", data, "--cap", "1")["spark_count"], 1)

    def test_totals_from_before_the_log_are_left_out(self):
        data = log([counters(500, created=70), counters(600, created=75)], process=[])
        self.assertEqual(self.ask("sparks", data)["spark_count"], 5)

    def test_says_which_flags_are_missing(self):
        done = self.evscope("sparks", recorded("healthy-fold.eventlog"), code=2)
        self.assertIn(b"-threaded", done.stderr)
        self.assertIn(b"-lf", self.output("sparks", recorded("healthy-par.eventlog")))
