"""inc force: following a log while it is written."""

import os
import select
import subprocess

from harness import END, EVSCOPE, Case, block, contents, event, header_of, recorded, variable

HEADER = header_of("healthy-fold")


class Follow(Case):
    def start(self, *arguments):
        self.path = self.file(b"")
        words = [EVSCOPE, "inc", "force", self.path, *arguments]
        self.child = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.addCleanup(self.child.communicate)
        self.addCleanup(self.child.kill)

    def append(self, data):
        with open(self.path, "ab") as log:
            log.write(data)

    def read(self, seconds):
        ready, _, _ = select.select([self.child.stdout], [], [], seconds)
        return os.read(self.child.stdout.fileno(), 1 << 20) if ready else b""

    def expect(self, text):
        found = b""
        while len(found) < len(text) and (more := self.read(30)):
            found += more
        self.assert_same_lines(found, text)

    def expect_silence(self):
        self.assertEqual(self.read(0.3), b"")
        self.assertIsNone(self.child.poll())

    def test_each_event_is_printed_once_it_is_complete(self):
        body = block(2, variable(19, 10, b"hello"), event(9, 20), event(10, 30))
        self.start()
        for part in (b"", HEADER[:5], HEADER[5:999], HEADER[999:], body[:24], body[24:40]):
            self.append(part)
            self.expect_silence()
        self.append(body[40:41])
        self.expect(b"10: cap 2: hello\n")
        self.append(body[41:54])
        self.expect(b"20: cap 2: starting GC\n")
        self.append(body[54:])
        self.expect(b"30: cap 2: finished GC\n")
        self.append(END)
        self.expect_silence()
        self.append(HEADER + block(0, event(9, 5)))
        self.expect(b"5: cap 0: starting GC\n")

    def test_real_log_in_bursts(self):
        log = contents(recorded("ghc96-leak-hi.eventlog"))
        self.start()
        for start in range(0, len(log), 20001):
            self.append(log[start:][:20001])
            select.select([], [], [], 0.25)
        self.expect(self.output("inc", recorded("ghc96-leak-hi.eventlog")))

    def test_filters_and_a_rewritten_file(self):
        self.start("--type", "gc_end", "--from", "25ns")
        self.append(HEADER + block(0, event(10, 20), event(9, 30), event(10, 40)))
        self.expect(b"40: cap 0: finished GC\n")
        self.path.write_bytes(b"")
        self.assertIn(b"truncated", self.read(30))
        self.append(HEADER + block(1, event(10, 26)))
        self.expect(b"26: cap 1: finished GC\n")

    def test_a_pipe_ends_when_it_is_closed(self):
        log = contents(recorded("healthy-par.eventlog"))
        whole = self.output("inc", "-", stdin=log)
        self.assertEqual(self.output("inc", "force", "-", stdin=log), whole)
        self.assertIn(b"warning", self.evscope("inc", "force", "-", stdin=log[:-9]).stderr)

    def test_refusals(self):
        path = self.file(b"This is some text, and is no eventlog at all.\n")
        self.evscope("inc", "force", path, code=2)
        self.evscope("inc", "force", self.folder / "absent", code=2)
        self.assertIn(b"`force`", self.evscope("inc", "farce", path, code=2).stderr)
        self.assertIn(b"marker", self.evscope("inc", "force", "--from", "x", path, code=2).stderr)
