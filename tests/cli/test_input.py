"""Logs as users really have them, and files that are no logs."""

import gzip
import lzma
import os
import random
import re
import struct
import subprocess
import threading
import time

from harness import BUILD, EVSCOPE, Case, contents, recorded

LOG = recorded("set-caps.eventlog")


class Containers(Case):
    def setUp(self):
        super().setUp()
        self.log = LOG.read_bytes()
        self.packers = {
            "gzip": gzip.compress,
            "xz": lambda data: lzma.compress(data, preset=0),
            "zstd": lambda data: self.run_program("zstd", stdin=data).stdout,
        }

    def test_non_blocking_pipes_are_waited_for(self):
        (their_input, feed), (drain, their_output) = os.pipe(), os.pipe()
        for end in their_input, their_output:
            os.set_blocking(end, False)
        with subprocess.Popen([EVSCOPE, "show", "-"], stdin=their_input, stdout=their_output):
            os.close(their_input)
            os.close(their_output)
            time.sleep(0.3)  # until it finds its input empty
            with open(feed, "wb") as pipe:
                pipe.write(self.log)
            time.sleep(0.3)  # and its output full
            with open(drain, "rb") as pipe:
                self.assert_same_lines(pipe.read(), self.output("show", LOG))

    def test_compression_and_pipes_change_nothing(self):
        for command in "show", "inc":
            expected = self.output(command, LOG)
            self.assertEqual(self.output(command, "-", stdin=self.log), expected)
            for name, pack in self.packers.items():
                with self.subTest(command=command, packer=name):
                    members = pack(self.log[:70000]) + pack(self.log[70000:])
                    self.assertEqual(self.output(command, self.file(members)), expected)
                    self.assertEqual(self.output(command, "-", stdin=pack(self.log)), expected)

    def test_padding_with_zeros_changes_nothing(self):
        expected = self.output("inc", LOG)
        for name, pack in self.packers.items():
            for zeros in (4, 512, 300000) if name == "xz" else (1, 512, 300001):
                with self.subTest(name, zeros=zeros):
                    padded = pack(self.log) + bytes(zeros)
                    self.assertEqual(self.output("inc", self.file(padded)), expected)
                    self.assertEqual(self.output("inc", "-", stdin=padded), expected)
        halves = gzip.compress(self.log[:70000]), gzip.compress(self.log[70000:])
        self.assertEqual(self.output("inc", self.file(bytes(99).join(halves))), expected)
        said = self.evscope("inc", self.file(gzip.compress(self.log) + b"\0\0more")).stderr
        self.assertIn(b"gzip data is damaged", said)

    def test_zstd_may_start_with_any_skippable_frame(self):
        expected, packed = self.output("inc", LOG), self.packers["zstd"](self.log)
        for kind in range(16):
            frame = struct.pack("<II", 0x184D2A50 + kind, kind * 20000) + b"x" * kind * 20000
            self.assertEqual(self.run_program("zstd", "-dc", stdin=frame + packed).stdout, self.log)
            self.assertEqual(self.output("inc", self.file(frame + packed)), expected)

    def test_a_fifo_that_trickles(self):
        fifo = self.folder / "fifo"
        os.mkfifo(fifo)

        def write():
            with open(fifo, "wb", buffering=0) as pipe:
                for at in range(4000):
                    pipe.write(self.log[at : at + 1])
                pipe.write(self.log[4000:])

        threading.Thread(target=write, daemon=True).start()
        self.assertEqual(self.output("show", fifo), self.output("show", LOG))

    def test_jobs_change_nothing(self):
        log = self.plain(recorded("small-nursery.eventlog"))
        for command in "show", "inc":
            outputs = {self.output(command, "--jobs", jobs, log) for jobs in (1, 2, 7)}
            self.assertEqual(len(outputs), 1)

    def test_cut_compression_yields_what_its_own_tool_yields(self):
        for name, pack in self.packers.items():
            with self.subTest(name):
                cut = pack(self.log)[:-2000]
                unpacked = self.run_program(name, "-dc", stdin=cut, code=1).stdout
                done = self.evscope("inc", self.file(cut))
                self.assertIn(b"the %s data is cut short" % name.encode(), done.stderr)
                self.assertTrue(self.output("inc", LOG).startswith(done.stdout))
                theirs = self.evscope("inc", "-", stdin=unpacked).stdout
                self.assertGreaterEqual(len(done.stdout), len(theirs))

    def test_a_wrong_checksum_is_reported(self):
        packed = bytearray(gzip.compress(self.log))
        packed[-6] ^= 1
        done = self.evscope("show", "--strict", self.file(packed), code=1)
        self.assertIn(b"gzip data is damaged", done.stderr)

    def test_windows_newlines_are_undone_and_named(self):
        translated = self.log.replace(b"\n", b"\r\n")
        for data in translated, gzip.compress(translated):
            for command in "show", "inc":
                done = self.evscope(command, self.file(data))
                self.assertEqual(done.stdout, self.output(command, LOG))
                self.assertIn(b"LF to CRLF", done.stderr)
                self.assertEqual(done.stderr.count(b"\n"), 1)

    def test_spooling_leaves_nothing_and_names_its_folder(self):
        environment = dict(os.environ, TMPDIR=str(self.folder))
        self.output("show", "-", stdin=self.log, env=environment)
        self.assertEqual(list(self.folder.iterdir()), [])
        environment["TMPDIR"] += "/absent"
        done = self.evscope("show", "-", stdin=self.log, env=environment, code=2)
        self.assertIn(b"absent (set TMPDIR)", done.stderr)
        self.assertEqual(done.stdout, b"")


class OtherFiles(Case):
    def test_the_message_says_what_a_file_seems_to_be(self):
        log = LOG.read_bytes()
        self.evscope("index", self.file(log, "indexed"))
        for data, words in [
            (b"", "empty"),
            ((self.folder / "indexed.index").read_bytes(), "the index of a log"),
            (contents(recorded("heap-hT.hp")), "heap profile"),
            (gzip.compress(contents(recorded("heap-hT.hp"))), "heap profile"),
            (contents(recorded("prof-time.prof")), "time profile"),
            (contents(recorded("ticky.ticky")), "ticky report"),
            (contents(recorded("healthy-fold.rts-S")), "+RTS -"),
            (self.output("show", LOG), "`show` prints"),
            (EVSCOPE.read_bytes()[:5000], "a program"),
            (log.decode("latin-1").encode("utf-16"), "UTF-16"),
            (gzip.compress(gzip.compress(log)), "still compressed with gzip"),
            (log[2688:], "without the header"),
            (log[100:], "start of its header"),
            (log[:2000], "cut short inside its header"),
            (bytes(5000), "zero bytes"),
            (b'{"traceEvents": []}', "JSON"),
            (b"hello\n", "text"),
            (random.Random(1).randbytes(5000), "binary data"),
        ]:
            with self.subTest(words):
                done = self.evscope("show", self.file(data), code=2)
                self.assertIn(words, done.stderr.decode())
                self.assertIn(b"test.eventlog", done.stderr)
                self.assertEqual(done.stdout, b"")

    def test_unreadable_paths(self):
        self.assertIn(b"No such file", self.evscope("show", self.folder / "x", code=2).stderr)
        self.assertIn(b"Is a directory", self.evscope("show", self.folder, code=2).stderr)

    def test_limits_are_refused_clearly(self):
        huge = self.file(LOG.read_bytes())
        os.truncate(huge, 2**40 + 1)
        self.assertIn(b"limit of 1024 GiB", self.evscope("show", huge, code=2).stderr)
        entry = b"etb\0" + bytes(12) + b"ete\0"
        endless = self.file(b"hdrbhetb" + entry * 60000)
        self.assertIn(b"header is longer", self.evscope("show", endless, code=2).stderr)
        many = self.file(b"hdrbhetbhetehdredatb\xff\xff" * 65537)
        self.assertIn(b"more than 65536 logs", self.evscope("inc", many, code=2).stderr)


class CommandLine(Case):
    def test_every_command_has_help_with_examples(self):
        overview = self.output("--help").decode()
        listing = overview[: overview.index("Examples:")].splitlines()
        commands = [line.split()[0] for line in listing if re.match(r"  \S", line)]
        self.assertIn("show", commands)
        for command in commands:
            examples = self.output(command, "--help").decode().split("\nExamples:\n")[1]
            self.assertIn(f"evscope {command} ", examples)

    def test_usage_errors_exit_with_2_and_name_the_fault(self):
        for arguments, words in [
            ((), "--help"),
            (("show",), "too few arguments"),
            (("show", "--nonsense", LOG), "--nonsense"),
            (("gc", "--jsno", LOG), "did you mean --json?"),
            (("gc", "-json", LOG), "did you mean --json?"),
            (("gc", "--to", "1", LOG), "did you mean --until?"),
            (("stats", "--machine", LOG), "did you mean --machine-readable?"),
            (("show", LOG, "--from"), "needs a value"),
            (("show", "--jobs", "0", LOG), "from 1 to 64"),
            (("show", "--from", "2s", "--until", "1s", LOG), "comes before"),
            (("show", "--from", "12", LOG), "neither a time"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.evscope(*arguments, code=2).stderr.decode())

    def test_the_example_counts_the_collections_that_the_runtime_reports(self):
        done = self.run_program(BUILD / "examples" / "count_events", recorded("spans.eventlog"))
        rows = contents(recorded("spans.rts-S")).count(b"(Gen:")
        self.assertTrue(done.stdout.endswith(b" %d collections\n" % rows))
