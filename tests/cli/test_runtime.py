"""libevscope-runtime as its users meet it: the libraries, the lazy evaluator and the Boehm shim."""

import json
import os
import re
import shutil
import struct
import unittest

from harness import BUILD, ROOT, Case, needs_peer

EXAMPLES = ROOT / "examples" / "lazy"
SHIM = BUILD / "libevscope-boehm.so"
OBJECT_BYTES = struct.calcsize("iqPP")

needs_guile = unittest.skipUnless(
    SHIM.exists() and shutil.which("guile-3.0"), "libgc-dev or guile-3.0 is not installed"
)


def fibonacci(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


def pairs_of(report):
    """The keys and values of a --machine-readable report."""
    return dict(re.findall(r'\("([^"]*)", "([^"]*)"\)', report.decode()))


class RuntimeCase(Case):
    def here(self, *arguments, **options):
        return self.run_program(*arguments, cwd=self.folder, **options)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def stats(self, log, *options):
        return self.evscope("stats", *options, self.folder / log).stdout


class Libraries(RuntimeCase):
    def symbols(self, library):
        """Maps each global name that an archive defines to the file that defines it."""
        listing = self.run_program("nm", "-A", "-g", BUILD / library).stdout.decode()
        return {
            name: file for file, name in re.findall(r"(\w+)\.c\.o: *\w+ [TDRB] _?(evs\w+)", listing)
        }

    def test_only_shared_source_files_define_a_name_in_both(self):
        reader, runtime = self.symbols("libevscope.a"), self.symbols("libevscope-runtime.a")
        self.assertIn("evs_runtime_open", runtime)
        own_files = {path.stem for path in (ROOT / "src" / "runtime").glob("*.c")}
        self.assertEqual([name for name in reader if runtime.get(name) in own_files], [])

    def test_ticks_compile_to_nothing_when_off(self):
        self.here(BUILD / "lazy", EXAMPLES / "fib.lazy", "+RTS", "-r")
        counts = re.findall(rb"^ +(\d+) \w", self.read("lazy.ticky"), re.M)
        self.assertEqual(set(counts), {b"0"})
        self.assertNotIn(b"evs_ticky", self.run_program("nm", BUILD / "lazy").stdout)


class RandomRuns(RuntimeCase):
    EXACT_KEYS = re.compile(
        r"bytes allocated|num_GCs|(average|max)_bytes_used|num_byte_usage_samples|GC_wall_seconds"
        r"|major_gcs|(allocated|max_live|max_slop|cumulative_\w+|(par_)?copied)_bytes|sparks_.*"
        r"|work_balance|n_capabilities|gen_\d+_(\w*collections|wall_seconds|\w+_pause_seconds)"
        r"|nonmoving_sync_\w+"
    )

    def random_run(self, seed, *options):
        self.here(BUILD / "tests/runtime/random_run", seed, "+RTS", "-ln", "-ollog", *options)
        self.evscope("check", self.folder / "log")

    def test_stats_finds_every_exact_figure_of_the_report(self):
        for seed in range(40):
            with self.subTest(seed=seed):
                self.random_run(seed, "-treport", "--machine-readable")
                reported = pairs_of(self.read("report"))
                found = pairs_of(self.stats("log", "--machine-readable"))
                exact = [key for key in reported if self.EXACT_KEYS.fullmatch(key)]
                self.assertGreaterEqual(len(exact), 20)
                self.assertEqual({k: found.get(k) for k in exact}, {k: reported[k] for k in exact})

    def test_stats_finds_the_rows_and_the_summary(self):
        def exact_parts(report):
            text = report.decode()
            rows = [line.split() for line in text.splitlines() if "(Gen:" in line]
            oldest = re.findall(r"Gen +(\d+) +\d+ colls", text)[-1] + ")"
            return (
                [(r[0], r[1], r[2] if r[-1] == oldest else "", r[4], r[6], r[-1]) for r in rows],
                re.findall(r"^ *(\d+) +0\.000  0\.000", text, re.M),
                re.findall(r"^(.* bytes (?:allocated|copied|maximum).*|  SPARKS.*)", text, re.M),
                re.findall(r"^(  Gen.* par) +\S+(.*)", text, re.M),
                re.findall(r"^(  Parallel.*|  Gen.* syncs.*\ds)", text, re.M),
            )

        for seed in range(100, 112):
            with self.subTest(seed=seed):
                self.random_run(seed, "-Sreport")
                reported = exact_parts(self.read("report"))
                self.assertTrue(all(reported[:4]))
                self.assertEqual(exact_parts(self.stats("log", "--verbose")), reported)

    def test_a_synthetic_log_with_128_capabilities_is_sound(self):
        done = self.here(BUILD / "synthetic_log", 128, 0.03, "+RTS", "-ollog", "-s")
        self.evscope("check", self.folder / "log")
        self.assertIn(b"using -N128", done.stderr)
        self.assertEqual(self.stats("log").splitlines()[:4], done.stderr.splitlines()[:4])


class LazyEvaluator(RuntimeCase):
    def evaluate(self, program, *options, **settings):
        path = self.file(program.encode(), "p.lazy") if isinstance(program, str) else program
        return self.here(BUILD / "lazy_ticky", path, "+RTS", *options, **settings)

    def ticky(self):
        """The report's global counters, and its (entries, alloc, alloc'd) by closure."""
        _, table, counters = self.read("lazy_ticky.ticky").decode().split("*" * 50)
        rows = {row[59:]: tuple(map(int, row.split()[:3])) for row in table.splitlines()[4:-1]}
        return {name: int(n) for n, name in re.findall(r"(\d+) (\w+)\n", counters)}, rows

    def test_the_counts_of_fib_follow_from_its_call_tree(self):
        done = self.evaluate(EXAMPLES / "fib.lazy", "-r", "-t", "--machine-readable")
        self.assertEqual(done.stdout, b"%d\n" % fibonacci(22))
        leaves = fibonacci(23)
        inner = leaves - 1
        calls = leaves + inner
        thunks = 2 * inner  # every argument but the first, which is a constant
        numbers = calls + thunks + inner  # the results of <, - and +
        objects = calls + thunks + numbers  # a call binds one variable
        # Values read again: the first argument, each 2 of <, a leaf's n, and both sides of each -.
        old_values = 1 + calls + leaves + 2 * thunks

        counters, rows = self.ticky()
        expected = {
            "ENT_STATIC_FUN_DIRECT_ctr": calls + 1,
            "KNOWN_CALL_ctr": calls + 1,
            "ALLOC_UP_THK_ctr": thunks,
            "ENT_DYN_THK_MANY_ctr": thunks,
            "UPDF_PUSHED_ctr": thunks,
            "UPD_CON_IN_NEW_ctr": thunks,
            "ALLOC_CON_ctr": numbers,
            "RET_NEW_hst_1": numbers,
            "RET_OLD_hst_1": old_values,
            "ALLOC_HEAP_ctr": objects,
            "ALLOC_HEAP_tot": objects * OBJECT_BYTES,
        }
        self.assertEqual({name: counters[name] for name in expected}, expected)
        expected_rows = {
            "main": (1, OBJECT_BYTES, 0),
            "fib": (calls, (objects - 1) * OBJECT_BYTES, 0),
            "fib (thk)": (thunks, 0, thunks * OBJECT_BYTES),
        }
        self.assertEqual(rows, expected_rows)
        self.assertEqual(int(pairs_of(done.stderr)["allocated_bytes"]), objects * OBJECT_BYTES)

    def test_a_thunk_runs_at_most_once_and_only_if_needed(self):
        program = """(define (work n) (* n n)) (define (forever) (forever))
                     (define (twice x unused) (cons x (cons x nil)))
                     (define (main) (twice (work 7) (forever)))"""
        self.assertEqual(self.evaluate(program, "-r").stdout, b"49\n49\n")
        rows = self.ticky()[1]
        self.assertEqual(rows["work"][0], 1)
        self.assertEqual(rows["main (thk)"], (1, 0, 2 * OBJECT_BYTES))
        self.assertNotIn("forever", rows)

    def test_live_data_survives_collections(self):
        done = self.evaluate(EXAMPLES / "leak.lazy", "-l", "-t", "--machine-readable")
        self.assertEqual(done.stdout, b"%d\n" % sum(range(200001)))
        figures = pairs_of(done.stderr)
        self.assertGreater(int(figures["max_live_bytes"]), 100000 * OBJECT_BYTES)
        self.evscope("check", self.folder / "lazy_ticky.eventlog")
        found = pairs_of(self.stats("lazy_ticky.eventlog", "--machine-readable"))
        self.assertEqual(found["copied_bytes"], figures["copied_bytes"])

    def test_evscope_reads_the_same_counts_from_the_report_and_the_log(self):
        done = self.evaluate(EXAMPLES / "primes.lazy", "-r", "-lT", "-i0.01")
        self.assertEqual(done.stdout, b"3571\n")
        for name in "lazy_ticky.ticky", "lazy_ticky.eventlog":
            result = json.loads(self.evscope("ticky", "--json", self.folder / name).stdout)
            found = {
                row["stg_name"]: (row["entries"], row["alloc_by_bytes"], row["alloc_of_bytes"])
                for row in result["closures"]
            }
            self.assertEqual(found, self.ticky()[1])

    def test_the_counts_of_a_log_are_exact_unless_it_is_cut_short(self):
        self.evaluate(EXAMPLES / "fib.lazy", "-lT")
        log = self.read("lazy_ticky.eventlog")
        whole = json.loads(self.output("ticky", "--json", "-", stdin=log))
        self.assertNotIn("lower_bounds", whole)
        self.assertFalse(whole.get("notes"))
        cut = json.loads(self.evscope("ticky", "--json", "-", stdin=log[:-2]).stdout)
        self.assertIn("entries", cut["lower_bounds"])

    @needs_peer
    def test_ghc_events_reads_ticky_and_perf_events(self):
        self.evaluate(EXAMPLES / "fib.lazy", "-lT", "--perf-counters")
        listing = self.here("ghc-events", "show", "lazy_ticky.eventlog").stdout
        self.assertIn(b"name: fib (thk)", listing)
        self.assertIn(b"deleted capset 1", listing)

    def test_a_wrong_program_is_refused(self):
        for program, message in [
            ("(define (main) x)", b"no such variable: x"),
            ("(define (main) (f 1))", b"no such function: f"),
            ("(define (main) (main 1))", b"wrong number of arguments"),
            ("(define (main) (+ nil 1))", b"expected a number"),
            ("(define (main) (f", b"found the end"),
        ]:
            self.assertIn(message, self.evaluate(program, "-l", code=2).stderr)


@needs_guile
class Boehm(RuntimeCase):
    CHURN = """(define (churn) (do ((i 0 (+ i 1))) ((= i 3000)) (make-vector 1000 i)) (gc))"""
    # Collections stay off from the moment that they are counted.
    COUNT = """(gc-disable) (display (assq-ref (gc-stats) 'gc-times))"""

    def preloaded(self, *command, rts="-l -olguile.eventlog -s", **variables):
        environment = {**os.environ, "LD_PRELOAD": str(SHIM), "EVSCOPE_RTS": rts, **variables}
        return self.here(*command, env=environment)

    def guile(self, script, **options):
        return self.preloaded("guile-3.0", "-c", self.CHURN + script + self.COUNT, **options)

    def assert_collections(self, log, count):
        self.evscope("check", self.folder / log)
        self.assertEqual(int(pairs_of(self.stats(log, "--machine-readable"))["num_GCs"]), count)

    def test_the_log_has_as_many_collections_as_guile_counts(self):
        done = self.guile("(churn)")
        count = int(done.stdout)
        self.assertGreater(count, 3)
        self.assert_collections("guile.eventlog", count)
        self.assertRegex(done.stderr, rb"Gen  0 +%d colls" % count)

    def test_any_thread_may_collect(self):
        done = self.guile("(use-modules (ice-9 threads)) (parallel (churn) (churn) (churn))")
        self.assert_collections("guile.eventlog", int(done.stdout))

    @needs_peer
    def test_ghc_events_reads_the_log(self):
        count = int(self.guile("(churn)").stdout)
        listing = self.here("ghc-events", "show", "guile.eventlog").stdout
        self.assertEqual(listing.count(b"cap 0: finished GC"), count)

    def test_children_leave_the_parents_log_alone(self):
        script = """(system* "true") (system* "guile-3.0" "-c" "(gc)")
                    (if (= 0 (primitive-fork)) (begin (gc) (gc) (exit)) (waitpid -1))"""
        done = self.guile(script, GC_MARKERS="1")
        self.assert_collections("guile.eventlog", int(done.stdout))
        children = list(self.folder.glob("guile.*.eventlog"))
        self.assertEqual(len(children), 2)
        for log in children:
            self.evscope("check", log)

    def test_a_program_without_the_collector_is_left_alone(self):
        self.assertEqual(self.preloaded("true").stderr, b"")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_wrong_option_is_named_and_the_program_still_runs(self):
        done = self.guile("", rts="-lx")
        self.assertIn(b"evscope-boehm: -lx", done.stderr)
        self.assertTrue(done.stdout.isdigit())
