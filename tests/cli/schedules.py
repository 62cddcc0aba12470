"""Made-up runs, for the tests of the model: one function per event, and a log to hold them."""

import json
import struct

from harness import END, NO_CAP, Case, block, event, header_of, recorded, variable

HEAP_OVERFLOW, YIELD, FINISHED, FOREIGN, MVAR, STM = 1, 3, 5, 6, 7, 12
HEADER = header_of("spans")


def create(time, thread):
    return event(0, time, "I", thread)


def run(time, thread):
    return event(1, time, "I", thread)


def stop(time, thread, status=FINISHED):
    return event(2, time, "IHI", thread, status, 0)


def migrate(time, thread, cap):
    return event(4, time, "IH", thread, cap)


def wake(time, thread, cap):
    return event(8, time, "IH", thread, cap)


def label(time, thread, text):
    return variable(44, time, struct.pack(">I", thread) + text)


def message(time, text):
    return variable(19, time, text)


def gc(start, end):
    return event(9, start) + event(10, end)


def counters(time, created=0, converted=0, remaining=0):
    return event(34, time, "7Q", created, 0, 0, converted, 0, 0, remaining)


def cap_created(time, cap):
    return event(45, time, "H", cap)


def spanning(cap, events):
    """A block whose marker admits any time, since one item of `events` may hold several."""
    body = b"".join(events)
    return event(18, 0, "IQH", 24 + len(body), 10**12, cap) + body


def log(*caps, process=None, end=END):
    """`caps` has the events of each capability. By default the process creates them at time 0."""
    if process is None:
        process = [cap_created(0, cap) for cap in range(len(caps))]
    blocks = [spanning(cap, events) for cap, events in enumerate(caps)]
    return HEADER + b"".join(blocks) + block(NO_CAP, *process) + end


def by(key, rows):
    return {row[key]: row for row in rows}


class ModelCase(Case):
    def ask(self, command, source, *options, code=0):
        """The JSON of a command, for a log's bytes, its path, or the name of a recorded one."""
        if isinstance(source, bytes):
            source = self.file(source)
        elif isinstance(source, str):
            source = recorded(source + ".eventlog")
        done = self.evscope(command, "--json", "--top", "0", *options, source, code=code)
        return json.loads(done.stdout)

    def assert_has(self, row, **expected):
        self.assertEqual({key: row[key] for key in expected}, expected)
