"""Runs fuzz targets one after another. Usage: run.py BUILD SECONDS [TARGET...]"""

import re
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

from harness import END, RECORDED, ROOT, VARIABLE, block, contents, recorded, sound_logs

BLOCK_MARKER = 18
WINDOW_EVENTS = 70
EVENTS_OF_EACH_TYPE = 3
COMMANDS = """summary show inc cut scrub info check stats gc threads spans sparks heap time
    ticky export""".split()
VALUES = """1.5s 200ms 30us 0 1,2 none gc_start 65534 4294967295 18446744073709551615ns 5124095h
    jsonl csv trace folded figures peak growth total entries ^M(a|b)*[c-e]{1,2}$""".split()


def split_log(log):
    """A sound log's header, and its events in time order, each with its capability."""
    at = log.index(b"hetehdredatb") + 12
    head, events, cap = log[:at], [], VARIABLE
    sizes = dict(struct.unpack(">HH", each) for each in re.findall(b"etb\0(....)", head, re.S))
    # It ends at the end marker, or where a header's wrong size has put it out of step.
    while int.from_bytes(log[at : at + 2], "big") in sizes:
        id, time, length = struct.unpack_from(">HQH", log, at)
        end = at + (12 + length if sizes[id] == VARIABLE else 10 + sizes[id])
        if id == BLOCK_MARKER:
            (cap,) = struct.unpack_from(">H", log, end - 2)
        else:
            events.append((time, at, id, cap, log[at:end]))
        at = end
    return head, sorted(events)


def eventlog_seeds():
    """Of each recorded log: the first few events of each type, and a stretch from its middle."""
    for name in sound_logs():
        head, events = split_log(contents(recorded(name + ".eventlog")))
        seen, chosen = Counter(), []
        for index, (_, _, id, cap, raw) in enumerate(events):
            seen[id] += 1
            if seen[id] <= EVENTS_OF_EACH_TYPE or 0 <= index - len(events) // 2 < WINDOW_EVENTS:
                chosen.append(block(cap, raw))
        yield head + b"".join(chosen) + END


def option_words():
    tables = "".join(path.read_text() for path in (ROOT / "src" / "cli").rglob("*.def"))
    found = re.findall(r'OPTION\(\w+, "([^"]+)", [^,]+, (NULL)?', tables)
    return ["\n" + name + ("" if bare else "=") for name, bare in found] + VALUES + COMMANDS


def texts(pattern):
    return [path.read_bytes() for path in sorted(RECORDED.glob(pattern))]


NUMBERS = ["18446744073709551615", "9223372036854775808", "4294967296", "1e308", "-1", "\r\n"]
HP_WORDS = ['\nJOB "', "\nBEGIN_SAMPLE ", "\nEND_SAMPLE ", "\nMARK ", "\n(7)a/b\t"]

# Each target's longest input, its seeds, and words for libFuzzer to try.
TARGETS = {
    "eventlog": (16384, eventlog_seeds, lambda: ["hdrbhetb", "hetehdredatb", "etb\0", "ete\0"]),
    "hp": (4096, lambda: texts("*.hp"), lambda: NUMBERS + HP_WORDS),
    "ticky": (12288, lambda: texts("*.ticky"), lambda: NUMBERS + ["\n*****\n", "_ctr\n", "_hst_"]),
    "options": (256, lambda: [name.encode() + b"\n" for name in COMMANDS], option_words),
}


def fuzz(build, seconds, target):
    longest, seeds, words = TARGETS[target]
    folder = build / "work" / target
    corpus = folder / "corpus"
    if not corpus.exists():
        corpus.mkdir(parents=True)
        for number, seed in enumerate(seeds()):
            (corpus / f"seed-{number}").write_bytes(seed[:longest])
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words())
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    flags = {
        "max_total_time": seconds,
        "max_len": longest,
        "len_control": 0,
        "entropic": 0,  # its bookkeeping took a third of the time
        "dict": folder / "words",
        "timeout": 10,
        "malloc_limit_mb": 64,
        "close_fd_mask": 2,
        "artifact_prefix": f"{folder}/",
        "print_final_stats": 1,
    }
    program = build / "tests" / "fuzz" / f"fuzz_{target}"
    return subprocess.call(["nice", program, corpus, *(f"-{k}={v}" for k, v in flags.items())])


if __name__ == "__main__":
    for each in sys.argv[3:] or TARGETS:
        if fuzz(Path(sys.argv[1]), sys.argv[2], each) != 0:
            sys.exit(1)
