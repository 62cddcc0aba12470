"""What the tests of heap, time and ticky share."""

import json
import struct

from harness import END, NO_CAP, Case, block, event, header_of, variable

MS = 1_000_000


def zstrings(*texts):
    return b"".join(text + b"\0" for text in texts)


def stack(ids):
    return struct.pack(f">B{len(ids)}I", len(ids), *ids)


def cost_centre(id, label, location=b"A.hs:1:1"):
    return variable(161, 1, struct.pack(">I", id) + zstrings(label, b"A", location) + b"\0")


def info_table(address, symbol, binding=b"", location=b"A.hs:1:1"):
    texts = zstrings(symbol, b"16", b"Int", binding, b"A", location)
    return variable(169, 1, struct.pack(">Q", address) + texts)


def marker(time, text):
    return block(0, variable(58, time, text))


def log_of(*events, before=b""):
    """A log of GHC 9.6 whose global buffer holds the events."""
    return header_of("ghc96-ticky") + before + block(NO_CAP, *events) + END


def exit_event(time):
    return event(46, time, "H", 0)


class ProfileCase(Case):
    command = ""

    def json(self, *arguments, warning=None, **options):
        done = self.evscope(self.command, "--json", "--top=0", *arguments, **options)
        if warning:
            self.assertIn(warning, done.stderr)
        else:
            self.assertEqual(done.stderr, b"")
        return json.loads(done.stdout)

    def assert_refused(self, message, *arguments, **options):
        done = self.evscope(self.command, *arguments, code=2, **options)
        self.assertEqual(done.stdout, b"")
        self.assertIn(message, done.stderr)
