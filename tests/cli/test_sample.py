"""`run --sample` on a program whose work is known, and which must not notice."""

import ctypes
import json
import os
import platform
import shutil
import signal
import struct
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from harness import EVSCOPE, needs_peer, recorded
from live_support import wait_for
from profile_support import ProfileCase

PROGRAMS = Path(__file__).parent / "programs"
OFTEN = "run", "--no-summary", "--overwrite", "--sample-rate", "2000"
TWO = "+RTS", "-N2", "-qg"
ROOMY = "+RTS", "-ki32k", "-RTS"  # in a small stack, a walk from a wrong place still finds the end


def setUpModule():
    global BUILT
    if not shutil.which("ghc") or (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise unittest.SkipTest("this needs ghc, and Linux on x86-64")
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    BUILT = Path(folder.name)
    sources = [shutil.copy(PROGRAMS / name, BUILT) for name in ("Sampled.hs", "sampled.c")]
    for name, flags in ("threaded", ["-threaded"]), ("plain", []):
        words = ["ghc", "-v0", "-O", "-eventlog", "-rtsopts", *flags, *sources, "-o", name]
        subprocess.run(words, cwd=BUILT, check=True)
        sources[1] = "sampled.o"
    subprocess.run(["strip", "threaded", "-o", "stripped"], cwd=BUILT, check=True)


def recorded_work(name, *flags):
    log = BUILT / f"{name}.eventlog"
    if not log.exists():
        words = [EVSCOPE, *OFTEN, "-o", log, "--", BUILT / name, "work", *ROOMY, *flags]
        subprocess.run(words, check=True, capture_output=True)
    return log


class SampleCase(ProfileCase):
    command = "time"

    def stacks(self, log, *options):
        """Ticks by stack, which is a tuple with the innermost last."""
        tick_ns = self.json(log)["interval_ns"]
        lines = self.output("export", "--to", "folded", *options, log).decode().splitlines()
        rows = (line.rsplit(" ", 1) for line in lines)
        return Counter({tuple(stack.split(";")): int(ns) // tick_ns for stack, ns in rows})

    def ticks(self, log, *options):
        rows = self.json(*options, log)["cost_centres"]
        return Counter({row["name"]: row["self_ticks"] for row in rows})

    def commonest(self, innermost, log, *options):
        stacks = self.stacks(log, *options).most_common()
        return next(stack for stack, _ in stacks if stack[-1] == innermost)


class Threaded(SampleCase):
    def setUp(self):
        super().setUp()
        self.log = recorded_work("threaded", *TWO)

    def test_callers_are_in_order(self):
        expected = "Main.outer", "Main.middle", "Main.spinA"
        self.assertEqual(self.commonest("Main.spinA", self.log, "--span", "a")[-3:], expected)

    def test_samples_are_on_the_clock_of_the_log(self):
        """The spans last about half a millisecond each, so a clock that is off mixes them."""
        for span, own, other in ("a", "spinA", "spinB"), ("b", "spinB", "spinA"):
            ticks = self.ticks(self.log, "--span", span)
            self.assertGreater(ticks[own], 10 * ticks[other], span)

    def test_stacks_are_followed_from_chunk_to_chunk_up_to_a_depth(self):
        chunks, abyss = (
            self.commonest("Main.spinB", self.log, "--label", name) for name in ("chunks", "abyss")
        )
        self.assertEqual(chunks[-2:], ("Main.descend", "Main.spinB"))
        self.assertNotIn("(deeper)", chunks)
        self.assertEqual(abyss, ("MAIN", "(deeper)", "Main.descend", "Main.spinB"))
        self.assertLess(self.json(self.log)["lost_share"], 0.05)

    def test_foreign_calls_and_the_collector_are_shown_as_such(self):
        unsafe = ";".join(self.commonest("churn", self.log, "--label", "unsafe"))
        # GHC 9.6 numbers its copy of the function.
        self.assertRegex(unsafe, r";Main\.unsafeCaller1?;FOREIGN;burn_unsafely;churn$")
        safe = " ".join(map(";".join, self.stacks(self.log, "--label", "safe")))
        self.assertRegex(safe, r";Main\.safeCaller1?;FOREIGN;burn_safely( |$)")
        self.assertGreater(self.ticks(self.log)["GC"], 0)

    def test_callers_are_found_when_c_has_saved_the_registers(self):
        stack = self.commonest("churn", self.log, "--label", "unsafe")
        self.assertNotIn("(unknown callers)", stack)

    def test_code_without_a_name_is_part_of_its_module(self):
        ticks = self.ticks(self.log, "--label", "sorting")
        self.assertGreater(ticks["(in Data.OldList)"], 0)
        self.assertNotIn("permutations", ticks)


class NotThreaded(Threaded):
    def setUp(self):
        SampleCase.setUp(self)
        self.log = recorded_work("plain")


class TheLog(SampleCase):
    def setUp(self):
        super().setUp()
        self.log = recorded_work("threaded", *TWO)

    def test_a_sample_has_the_capability_of_its_thread(self):
        for label, cap in ("alternating", 1), ("sorting", 0):
            caps = self.json("--label", label, self.log)["caps"]
            self.assertEqual([row["cap"] for row in caps], [cap])

    def test_a_stripped_program_keeps_its_stacks(self):
        log = recorded_work("stripped", *TWO)
        symbols = subprocess.check_output(["nm", BUILT / "threaded"], text=True).splitlines()
        address = {row[-1]: row[0].lstrip("0") for row in map(str.split, symbols)}
        expected = [f"stripped.0x{address[f'Main_zdw{name}_info']}" for name in ("middle", "spinA")]
        self.assertEqual(list(self.commonest(expected[-1], log, "--span", "a")[-2:]), expected)
        self.assertIn("stripped", " ".join(self.json(log)["notes"]))

    def test_edited_logs_carry_the_samples(self):
        whole, edited = self.stacks(self.log), self.folder / "edited.eventlog"
        self.evscope("scrub", "--paths", "--user-text", self.log, "-o", edited)
        self.assertEqual(self.stacks(edited), whole)
        self.evscope("merge", "--overwrite", edited, self.log, self.log)
        self.assertEqual(self.ticks(edited), self.ticks(self.log) + self.ticks(self.log))
        times = self.json(self.log)
        window = "--from", f"{(times['first_ns'] + times['last_ns']) // 2}ns"
        self.evscope("cut", "--overwrite", *window, self.log, "-o", edited)
        self.assertEqual(self.stacks(edited), self.stacks(self.log, *window))
        self.evscope("cut", "--overwrite", "--cap", "1", self.log, "-o", edited)
        # It may warn of threads that the other capability made.
        rows = json.loads(self.evscope("time", "--json", edited).stdout)["cost_centres"]
        kept = [row["self_ticks"] for row in rows if row["name"] == "spinA"]
        self.assertEqual(kept, [self.ticks(self.log, "--cap", "1")["spinA"]])
        self.assertIn(b"sound", self.output("check", self.log))

    def test_a_cut_keeps_the_samples_of_a_span_that_began_before_it(self):
        times, cut = self.json("--span", "last", self.log), self.folder / "cut.eventlog"
        window = "--from", f"{(times['first_ns'] + times['last_ns']) // 2}ns"
        self.evscope("cut", *window, self.log, "-o", cut)
        expected = self.ticks(self.log, "--span", "last", *window)
        self.assertGreater(expected["churn"], 0)
        self.assertEqual(self.ticks(cut, "--span", "last"), expected)
        self.assertIn("starts midway", " ".join(self.json("--span", "last", cut)["notes"]))
        self.assertNotIn("starts midway", str(times))

    def test_info_suggests_sampling_only_where_there_is_no_profile(self):
        self.assertIn(b"run --sample", self.output("info", recorded("fork.eventlog")))
        for profiled in self.log, recorded("prof-time.eventlog"):
            self.assertNotIn(b"run --sample", self.output("info", profiled))

    def test_the_summary_names_the_hottest_code(self):
        self.evscope(*OFTEN, "--", BUILT / "plain", "spin", cwd=self.folder)
        self.assertRegex(self.output(self.folder / "plain.eventlog"), rb"Hottest +spinA \(Main\)")

    def test_a_finding_names_what_would_not_stop(self):
        for part, expected in (
            ("call", {"function": "blocker", "foreign_call": "poll"}),
            ("loop", {"function": "spinA"}),
        ):
            self.evscope(*OFTEN, "--", BUILT / "threaded", "stall", part, *TWO, cwd=self.folder)
            summary = self.output("summary", "--json", self.folder / "threaded.eventlog")
            findings = {each["id"]: each for each in json.loads(summary)["findings"]}
            self.assertLessEqual(expected.items(), findings["slow-gc-sync"]["evidence"].items())

    @needs_peer
    def test_ghc_events_reads_past_them(self):
        shown = self.run_program("ghc-events", "show", self.log).stdout
        self.assertIn(b'has label "unsafe"', shown)


def forbid_ptrace():
    """A seccomp filter, as a container has: call 101 fails with EPERM, and any other is allowed."""
    steps = (0x20, 0, 0, 0), (0x15, 0, 1, 101), (0x06, 0, 0, 0x50001), (0x06, 0, 0, 0x7FFF0000)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl, number = ctypes.CDLL(None).prctl, ctypes.c_ulong
    prctl(38, number(1), number(0), number(0), number(0))
    prctl(22, number(2), struct.pack("HP", len(steps), ctypes.addressof(code)))


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return dict(line.split(":\t", 1) for line in lines if ":\t" in line)


class NoHarm(SampleCase):
    def sample(self, name, *arguments, **options):
        return self.evscope(*OFTEN, "--", BUILT / name, *arguments, cwd=self.folder, **options)

    def serve(self, name, *options):
        """evscope, and the id of a program that computes until it is given a line."""
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        words = [EVSCOPE, *OFTEN, *options, "--", BUILT / name, "serve"]
        run = self.enterContext(subprocess.Popen(words, cwd=self.folder, bufsize=0, **pipes))
        pid = int(run.stdout.readline())
        wait_for(lambda: int(status_of(pid)["voluntary_ctxt_switches"]) > 40)
        return run, pid

    def assert_answers(self, run):
        run.stdin.write(b"here\n")
        self.assertEqual(run.stdout.readline(), b"here\n")

    def test_no_call_is_interrupted_and_no_signal_lost(self):
        self.assertEqual(self.sample("threaded", "calls").stdout.split(), [b"0", b"0", b"0"])
        totals = self.json(self.folder / "threaded.eventlog")["cost_centres"]
        sampled = {row["name"] for row in totals}
        self.assertLessEqual({"interrupted_waits", "lost_signals", "short_writes"}, sampled)

    def test_children_are_not_traced_and_the_status_is_passed_on(self):
        untraced = "grep -q 'TracerPid:.0$' /proc/$$/status && exit 7"
        for name in "threaded", "plain":
            self.sample(name, "spawn", "sh", "-c", untraced)
            self.sample(name, "exit", "42", code=42)
            self.sample(name, "become", "false", code=1)

    def test_it_runs_on_if_evscope_is_killed(self):
        for name in ["threaded", "plain"] * 3:
            run, _ = self.serve(name)
            run.kill()
            run.wait()
            self.assert_answers(run)

    def test_it_stops_and_goes_on_when_told_to(self):
        run, pid = self.serve("plain")
        for _ in range(10):
            os.kill(pid, signal.SIGSTOP)
            wait_for(lambda: status_of(pid)["State"].startswith("T"))
            os.kill(pid, signal.SIGCONT)
        self.assert_answers(run)
        self.assertEqual(run.wait(), 0)

    def test_a_killed_program_keeps_its_samples(self):
        for number in signal.SIGTERM, signal.SIGKILL:
            run, pid = self.serve("threaded")
            wait_for(lambda: int(status_of(pid)["voluntary_ctxt_switches"]) > 300)
            os.kill(run.pid if number == signal.SIGTERM else pid, number)
            self.assertEqual(run.wait(), -number)
            done = self.evscope("time", "--json", self.folder / "threaded.eventlog")
            self.assertIn("spinA", [row["name"] for row in json.loads(done.stdout)["cost_centres"]])

    def test_a_dump_has_them(self):
        run, _ = self.serve("threaded", "--no-log", "--record", "30s")

        def has_dumped_some():
            run.send_signal(signal.SIGUSR1)
            dumps = sorted(self.folder.glob("*.eventlog*"), key=os.path.getmtime)[-1:]
            return any(b"spinA" in self.evscope("time", dump, code=None).stdout for dump in dumps)

        wait_for(has_dumped_some)
        self.assert_answers(run)

    def test_a_refusal_says_why_and_starts_nothing(self):
        os.environ["ASAN_OPTIONS"], before = "detect_leaks=0", os.environ["ASAN_OPTIONS"]
        self.addCleanup(os.environ.__setitem__, "ASAN_OPTIONS", before)  # that check traces too
        done = self.sample("plain", "exit", "42", code=2, preexec_fn=forbid_ptrace)
        self.assertIn(b"cannot sample: a seccomp filter", done.stderr)
        for options, message in (
            (["--sample-rate", "0"], b"--sample-rate"),
            (["--sample", "--time"], b"one time profile"),
            (["--sample", "--no-log", "--live"], b"--record"),
        ):
            self.assertIn(message, self.evscope("run", *options, "--", "true", code=2).stderr)
