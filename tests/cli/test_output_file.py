import os
import pty
import resource
import signal
import subprocess
import sys
import unittest

from harness import END, EVSCOPE, block, contents, event, header, recorded
from rewriting import RewriteCase

LOG = contents(recorded("healthy-par.eventlog"))


class OutputFile(RewriteCase):
    def setUp(self):
        super().setUp()
        self.log = self.file(LOG, "in.eventlog")

    def assert_untouched(self):
        self.assertEqual(sorted(os.listdir(self.folder)), ["in.eventlog", "out.eventlog"])
        self.assertEqual((self.log.read_bytes(), self.out.read_bytes()), (LOG, b"earlier"))

    def test_never_its_own_input(self):
        os.link(self.log, self.folder / "hard")
        os.symlink("in.eventlog", self.folder / "soft")
        for name in ("in.eventlog", "hard", "soft"):
            said = self.evscope("scrub", self.log, "-o", self.folder / name, code=2).stderr
            self.assertIn(b"same file as an input", said)
        self.evscope("merge", self.log, recorded("fork.eventlog"), self.log, code=2)
        with open(self.log, "rb") as source, open(self.log, "ab") as sink:
            for words, streams in (
                (["-", "-o", self.log], {"stdin": source}),
                ([self.log, "-o", "-"], {"stdout": sink}),
            ):
                done = subprocess.run([EVSCOPE, "scrub", *words], stderr=subprocess.PIPE, **streams)
                self.assertIn(b"same file as an input", done.stderr)
        self.assertEqual(self.log.read_bytes(), LOG)

    def test_a_full_disk(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        self.out.write_bytes(b"earlier")
        commands = [[name, self.log, "-o", self.out] for name in ("cut", "repair", "scrub")]
        for words in commands + [["merge", self.out, self.log, self.log]]:
            said = self.evscope(*words, code=2, preexec_fn=limit).stderr
            self.assertIn(b"out.eventlog: cannot write: File too large", said)
            self.assert_untouched()

    def test_a_kill_while_writing(self):
        self.out.write_bytes(b"earlier")
        events = block(0, *[event(1, 5, "I", 1)] * 1000)
        for number in [signal.SIGTERM] + [signal.SIGKILL] * (sys.platform == "linux"):
            words = [EVSCOPE, "scrub", "-", "-o", self.out]
            with subprocess.Popen(words, stdin=subprocess.PIPE) as child:
                child.stdin.write(header({1: 4, 18: 14}) + events * 400)  # far more than a pipe
                child.stdin.flush()
                child.send_signal(number)
                self.assertEqual(child.wait(), -number)
            self.assert_untouched()

    def test_a_link_is_written_through_and_permissions_stay(self):
        self.out.write_bytes(b"earlier")
        self.out.chmod(0o600)
        for name, target in (("link", self.out), ("dangling", self.folder / "new")):
            os.symlink(target.name, self.folder / name)
            self.output("cut", self.log, "-o", self.folder / name)
            self.assertTrue((self.folder / name).is_symlink())
            self.assertEqual(target.read_bytes(), LOG)
        self.assertEqual(self.out.stat().st_mode & 0o777, 0o600)

    def test_streams_are_not_replaced(self):
        self.assertEqual(self.output("cut", self.log, "-o", "/dev/stdout"), LOG)
        self.out.write_bytes(b"earlier")
        with open(self.out, "ab") as sink:
            subprocess.run([EVSCOPE, "cut", self.log, "-o", "/dev/stdout"], stdout=sink, check=True)
        self.assertEqual(self.out.read_bytes(), b"earlier" + LOG)

        fifo = self.folder / "fifo"
        os.mkfifo(fifo)
        with subprocess.Popen([EVSCOPE, "cut", self.log, "-o", fifo]):
            self.assertEqual(fifo.read_bytes(), LOG)
        self.assertTrue(fifo.is_fifo())

    def test_not_to_a_terminal(self):
        ends = pty.openpty()
        words = [EVSCOPE, "cut", self.file(header({}) + END), "-o", "-"]
        done = subprocess.run(words, stdout=ends[1], stderr=subprocess.PIPE, timeout=60)
        for end in ends:
            os.close(end)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"not written to a terminal", done.stderr)

    def test_compression_by_name(self):
        log = recorded("spans.eventlog")
        for suffix, tool in (("gz", "gzip"), ("zst", "zstd"), ("xz", "xz")):
            packed = self.folder / f"out.{suffix}"
            self.output("cut", log, "-o", packed)
            self.assertTrue(self.run_program(tool, "-dc", packed).stdout == contents(log))

    def test_places_that_cannot_be_written(self):
        self.assertIn(b"-o FILE", self.evscope("cut", self.log, code=2).stderr)
        for path in (self.folder, self.folder / "no" / "such", ""):
            self.assertIn(b"cannot write", self.evscope("cut", self.log, "-o", path, code=2).stderr)


if __name__ == "__main__":
    unittest.main()
