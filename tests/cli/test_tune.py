"""`tune` and `run --repeat`. The goals here are sizes, which a busy machine does not change."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, EVSCOPE, ROOT, Case

SOURCE = """
import Control.Concurrent
import Control.Monad
import Data.List
import Foreign
import GHC.RTS.Flags
import System.Directory
import System.Environment
import System.Exit

main = do
  flags <- getGCFlags
  let megabytes = minAllocAreaSize flags `div` 256
      isDefault = minAllocAreaSize flags == 32 && oldGenFactor flags == 2
        && minOldGenSize flags <= 256
  arguments <- getArgs
  case arguments of
    ["fussy"] | megabytes == 64 -> exitFailure
              | megabytes == 16 -> forever (threadDelay 1000)
    ["stubborn"] | not isDefault -> exitFailure
    ["flaky"] | isDefault -> visits flags >>= (`when` exitFailure) . (== 4)
    ["tiring"] | megabytes >= 4 -> visits flags >>= (`when` exitFailure) . (> 1)
    ["greedy"] | not isDefault ->
      visits flags >>= (`when` print (length (show [1 .. 500000]))) . (> 1)
    ["foreign"] -> mallocBytes 100000000 >>= \\p -> fillBytes p 1 100000000
    ["serve"] -> forever $ threadDelay 5000 >> doesFileExist "job"
      >>= (`when` (work >> removeFile "job"))
    ["echo"] -> getContents >>= putStr
    ["fail"] -> die "no input"
    _ -> return ()
  unless (arguments == ["echo"]) work

-- How often the job has run with these flags.
visits flags = do
  path <- (++ ".visits") <$> getExecutablePath
  let key = show (minAllocAreaSize flags, oldGenFactor flags, minOldGenSize flags)
  appendFile path (key ++ "\\n")
  length . filter (== key) . lines <$> readFile path

work = forM_ [1 .. 8] $ \\n -> let xs = [n .. 30000 :: Int] in print (foldl' (+) 0 xs, length xs)
"""


@unittest.skipUnless(shutil.which("ghc"), "ghc is not installed")
class Tune(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.program = Path(folder.name) / "job"
        cls.program.with_name("Main.hs").write_text(SOURCE)
        words = ["ghc", "-v0", "-rtsopts", "-eventlog", "-with-rtsopts=-A128k -K9m", "Main.hs"]
        subprocess.run([*words, "-o", "job"], cwd=folder.name, check=True)

    def setUp(self):
        super().setUp()
        self.program.with_suffix(".visits").unlink(missing_ok=True)

    def tune(self, *arguments, job="plain", code=0):
        words = ["tune", "--json", *arguments, "--", self.program, job]
        environment = {**os.environ, "TMPDIR": str(self.folder)}
        done = self.evscope(*words, cwd=self.folder, env=environment, code=code)
        self.assertIn(b"many times", done.stderr.splitlines()[0])
        self.assertEqual(list(self.folder.iterdir()), [])
        return json.loads(done.stdout) if done.stdout else done.stderr

    def copied(self, *flags):
        words = [self.program, "plain", "+RTS", "-t", "--machine-readable", *flags]
        return int(re.search(rb'"copied_bytes", "(\d+)', self.run_program(*words).stderr)[1])

    def test_the_winner_wins_and_what_fails_or_hangs_is_dropped(self):
        answer = self.tune("--goal", "gc.copied", job="fussy")
        self.assertTrue(answer["confirmed"])
        self.assertLess(self.copied(*answer["rts_flags"].split()), self.copied() / 2)
        self.assertEqual(answer["ghc_options"], f'"-with-rtsopts=-K9m {answer["rts_flags"]}"')
        dropped = " ".join(f"{row['rts_flags']}: {row['dropped']};" for row in answer["tried"])
        self.assertRegex(dropped, "-A64m[^;]*failed")
        self.assertRegex(dropped, "-A16m[^;]*too long")

    def test_bounds(self):
        answer = self.tune("--goal", "gc.copied", "--max", "heap.max_size=12MiB")
        self.assertRegex(answer["rts_flags"], "-A[14]m")
        answer = self.tune("--max", "heap.allocated=1MiB", code=1)
        self.assertIsNone(answer["rts_flags"])

    def test_a_bound_on_the_heap_leaves_other_memory_out(self):
        answer = self.tune("--goal", "gc.copied", "--max", "heap.max_size=12MiB", job="foreign")
        self.assertRegex(answer["rts_flags"], "-A[14]m")

    def test_a_bound_on_threads_is_measured_in_every_run(self):
        answer = self.tune("--goal", "gc.copied", "--max", "threads.created=100")
        self.assertRegex(answer["rts_flags"], r"-A\d+m")
        self.assertIn(b"no figure for the bound", self.tune("--max", "span.x.max=1s", code=2))

    def test_settings_that_all_fail_have_not_lost(self):
        answer = self.tune(job="stubborn")
        self.assertIn("failed under every other setting", answer["notes"][0])

    def test_a_default_that_fails_once_has_not_lost(self):
        answer = self.tune("--goal", "gc.copied", job="flaky")
        usual = answer["trade_offs"][0]
        self.assertIsNone(usual["dropped"])
        self.assertGreaterEqual(usual["runs"], 4)
        self.assertIn("default itself failed or hung in 1 of", answer["notes"][-1])

    def test_when_the_finalists_fail_the_next_best_is_confirmed(self):
        answer = self.tune("--goal", "gc.copied", job="tiring")
        self.assertTrue(answer["confirmed"])
        self.assertNotRegex(answer["rts_flags"], r"-A(4|16|64|256)m")

    def test_the_best_so_far_keeps_the_bounds(self):
        words = [EVSCOPE, "tune", "--json", "--goal", "gc.copied", "--max", "heap.allocated=+30%"]
        words += ["--", self.program, "greedy"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tuner:
            next(line for line in tuner.stderr if re.search(rb"confirming.*bounds", line))
            tuner.send_signal(signal.SIGINT)
            answer = json.loads(tuner.communicate()[0])
        self.assertEqual((tuner.returncode, answer["confirmed"]), (0, False))
        dropped = {row["rts_flags"]: row["dropped"] for row in answer["tried"]}
        self.assertIn("not within the bounds", dropped.values())
        self.assertIsNone(dropped[answer["rts_flags"] or ""])

    def test_a_stripped_program_without_rtsopts(self):
        words = ["ghc", "-v0", "-eventlog", "Main.hs", "-o", "closed"]
        self.run_program(*words, cwd=self.program.parent)
        self.run_program("strip", "closed", cwd=self.program.parent)
        done = self.evscope("tune", "--", self.program.with_name("closed"), code=2)
        self.assertRegex(done.stderr, b"error: .*link it with -rtsopts")

    def test_nothing_to_gain(self):
        answer = self.tune("--goal", "heap.allocated")
        self.assertEqual((answer["rts_flags"], answer["confirmed"]), (None, False))
        self.assertIn("Nothing beats the default", answer["notes"][0])
        answer = self.tune("--goal", "gc.copied", "--max", "heap.allocated=+30%", job="greedy")
        self.assertIsNone(answer["rts_flags"])
        self.assertIn("and within the bounds", answer["notes"][0])

    def test_a_service(self):
        load = "touch job; while test -e job; do sleep 0.01; done"
        answer = self.tune("--goal", "gc.copied", "--load", load, "--load-delay", "0", job="serve")
        self.assertRegex(answer["rts_flags"], r"-A\d+m")

    def test_a_default_that_cannot_be_measured(self):
        self.assertRegex(self.tune(job="fail", code=2), rb"(?s)no input.*exited with 1")
        self.assertIn(b"--load", self.tune("--time-limit", "300ms", job="serve", code=2))
        self.assertIn(b"load failed", self.tune("--load", "false", job="serve", code=2))

    def test_an_interrupt_gives_the_best_so_far(self):
        words = [EVSCOPE, "tune", "--json", "--goal", "gc.copied", "--", self.program, "plain"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tuner:
            next(line for line in tuner.stderr if b"confirming" in line)
            tuner.send_signal(signal.SIGINT)
            answer = json.loads(tuner.communicate()[0])
        self.assertEqual(tuner.returncode, 0)
        self.assertRegex(answer["rts_flags"], r"-A\d+m")

    def test_what_is_not_confirmed_is_no_winner(self):
        words = [EVSCOPE, "tune", "--goal", "gc.copied", "--", self.program, "plain"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tuner:
            next(line for line in tuner.stderr if re.search(rb"-A\d+m", line))
            tuner.send_signal(signal.SIGINT)
            text = tuner.communicate()[0]
        self.assertEqual(b"Winner" in text, b"only the best so far" not in text)

    def test_repeated_runs_each_get_the_input_and_a_log(self):
        with self.file(b"fed\n", "input").open() as fed:
            words = [EVSCOPE, "run", "--repeat", "3", "-o", "runs/", "--", self.program, "echo"]
            done = subprocess.run(words, stdin=fed, capture_output=True, cwd=self.folder)
        self.assertEqual((done.returncode, done.stdout), (0, b"fed\n" * 3))
        names = sorted(each.name for each in (self.folder / "runs").iterdir())
        self.assertEqual(names, [f"job-{i}.eventlog" for i in (1, 2, 3)])
        self.evscope("run", "--repeat", "3", "--", self.program, "fail", cwd=self.folder, code=1)
        self.assertFalse((self.folder / "job-2.eventlog").exists())


@unittest.skipUnless(shutil.which("cabal"), "cabal is not installed")
class FromNothingToAComment(Case):
    def test_the_commands_of_the_page(self):
        page = (ROOT / "docs" / "ci.md").read_text()
        for name, text in re.findall(r"`([\w.]+)`:\n\n```\w*\n(.*?)```", page, re.S):
            self.file(text.encode(), name)
        gh = self.file(b'#!/bin/sh\nfor last; do :; done; cp "$last" posted\n', "gh")
        gh.chmod(0o755)
        self.file(b"", "config")
        path = f"{self.folder}:{BUILD}:{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path, "CABAL_DIR": str(self.folder)}
        record, check = re.findall(r"```sh\n(.*?)```", page, re.S)
        self.run_program("sh", "-ec", record + check, cwd=self.folder, env=environment)
        self.assertIn("| pass | span.report.p99 |", (self.folder / "posted").read_text())

        source = self.folder / "Main.hs"
        source.write_text(source.read_text().replace("5000", "9000"))
        self.run_program("sh", "-ec", check, cwd=self.folder, env=environment, code=1)
        self.assertIn("| fail | heap.allocated |", (self.folder / "posted").read_text())
