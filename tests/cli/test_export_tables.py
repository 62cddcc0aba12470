"""export to jsonl, csv and sqlite, against the runtime's reports, ghc-events and made-up logs."""

import gzip
import json
import os
import pty
import re
import resource
import signal
import sqlite3
import struct
import subprocess
from collections import Counter
from contextlib import closing

from export_support import AWKWARD, ExportCase, runtime_collections
from harness import END, EVSCOPE, VARIABLE, block, contents, event, header, needs_peer, recorded
from harness import variable
from profile_support import cost_centre, exit_event, log_of
from schedules import MVAR, YIELD, create, label, log, message, run, stop
from test_heap import read_hp
from test_time import tick

# People keep their exports: later versions may add to the end of a line, or add lines.
VERSION_1 = """
events time_ns cap type thread thread_label fields part
process program arguments runtime pid caps epoch_ns start_ns end_ns events parts cut_short \
damaged_places evscope_version
collections start_ns end_ns pause_ns sync_ns cap generation major gc_threads allocated_bytes \
copied_bytes live_bytes heap_bytes blocks_bytes slop_bytes fragmentation_bytes part
nonmoving_phases start_ns end_ns duration_ns phase marked_objects part
threads thread label start_ns end_ns finished runs running_ns runnable_ns gc_ns foreign_ns \
blocked_ns unknown_ns part
thread_states start_ns end_ns duration_ns thread thread_label cap state cause gc_ns part
cap_states start_ns end_ns duration_ns cap state thread thread_label part
wakeups time_ns thread thread_label waker waker_label cap blocked_ns part
spans start_ns end_ns duration_ns name detail kind outcome thread thread_label cap depth self_ns \
running_ns runnable_ns gc_ns foreign_ns blocked_ns unknown_ns part
markers time_ns cap marker part
spark_samples time_ns cap created dud overflowed converted collected fizzled pool part
heap_samples time_ns census label name module location size_bytes partial
time_samples time_ns cap name module location stack interval_ns overhead
ticky_counters name stg_name kind location entries alloc_by_bytes alloc_of_bytes
"""

STORY = log(
    [
        create(10, 1),
        run(20, 1),
        label(30, 1, b"main"),
        message(40, b"hello"),
        stop(50, 1, MVAR),
        message(60, b"nobody"),
        run(70, 1),
        stop(80, 1),
        label(90, 1, b"late"),
    ],
    [create(15, 2), run(25, 2), message(45, b"other"), stop(55, 2, YIELD)],
)


class Events(ExportCase):
    @needs_peer
    def test_times_and_capabilities_are_those_of_ghc_events(self):
        shown = self.run_program("ghc-events", "show", recorded("healthy-par.eventlog")).stdout
        expected = re.findall(r"^(\d+): (?:cap (\d+): )?", shown.decode().split("Events:")[1], re.M)
        self.assertEqual([(r["time_ns"], r["cap"]) for r in self.csv("healthy-par")], expected)

    def test_an_event_has_its_fields_its_thread_and_the_label_of_the_time(self):
        rows = {row["time_ns"]: row for row in self.jsonl(STORY)}
        common = {"cap": 0, "thread": 1, "thread_label": "main", "part": 1}
        self.assertEqual(
            rows[40], {"time_ns": 40, "type": "user_msg", "message": "hello", **common}
        )
        fields = {"status": 7, "reason": "mvar", "info": 0}
        self.assertEqual(rows[50], {"time_ns": 50, "type": "stop_thread", **fields, **common})
        self.assertEqual(rows[80]["thread_label"], "main")
        self.assertEqual(rows[45]["thread"], 2)
        self.assertNotIn("thread_label", rows[20])
        self.assertNotIn("thread", rows[60])
        self.assertIsNone(rows[0]["cap"])

    def test_filters(self):
        for options, times in [
            ("--from 40ns --until 50ns", [40, 45, 50]),
            ("--cap 1", [15, 25, 45, 55]),
            ("--thread 1 --from 35ns", [40, 50, 70, 80, 90]),
            ("--type user_msg,create_thread --cap 0", [10, 40, 60]),
            ("--match other", [45]),
        ]:
            with self.subTest(options):
                self.assertEqual([r["time_ns"] for r in self.jsonl(STORY, *options.split())], times)
        late = self.jsonl(STORY, "--from", "40ns", "--type", "user_msg")
        self.assertEqual(late[0]["thread_label"], "main")

    def test_any_bytes_stay_text(self):
        texts = [
            bytes(range(256)),
            b"\xed\xa0\x80\xf0\x9f",
            b"=1+1",
            b"+a",
            b"-a",
            b"@a",
            b'"\r\n,',
        ]
        events = [create(1, 1), run(2, 1)]
        for time, text in enumerate(texts, 3):
            events += [label(time, 1, text), variable(58, time, text)]
        data = log(events)
        rows = self.jsonl(data, "--type", "user_marker")
        self.assertEqual(rows[0]["marker"], bytes(range(128)).decode() + "\ufffd" * 128)
        self.assertEqual([row["marker"] for row in rows[2:]], [t.decode() for t in texts[2:]])
        self.assertEqual([row["thread_label"] for row in rows], [row["marker"] for row in rows])

        cells = self.csv(data, "--type", "user_marker")
        safe = ["'=1+1", "'+a", "'-a", "'@a", '"\r\n,']
        self.assertEqual([row["thread_label"] for row in cells[2:]], safe)
        self.assertEqual([row["marker"] for row in self.csv(data, "--table", "markers")[2:]], safe)
        markers = [json.loads(row["fields"])["marker"] for row in cells]
        self.assertEqual(markers, [row["marker"] for row in rows])

        with closing(sqlite3.connect(self.exported("sqlite", data, "a.db"))) as db:
            stored = [text for (text,) in db.execute("SELECT marker FROM markers")]
            self.assertEqual(stored, [text.replace("\0", "\ufffd") for text in markers])
            self.assertEqual(db.execute("SELECT label FROM threads").fetchall(), [(safe[-1],)])

    def test_csv_cannot_steer_a_terminal(self):
        ours, theirs = pty.openpty()
        path = self.file(log([create(1, 1), label(2, 1, b"\x1b[2J")]))
        subprocess.run([EVSCOPE, "export", "--to", "csv", path], stdout=theirs, check=True)
        shown = os.read(ours, 65536)
        os.close(ours)
        os.close(theirs)
        self.assertIn(b",\\x1b[2J,", shown)
        self.assertNotIn(b"\x1b", shown)

    def test_unknown_events_and_surplus_bytes_are_kept(self):
        types = {18: 14, 0: 6, 181: VARIABLE, 999: (2, b"From the future")}
        events = event(0, 1, "IH", 7, 0xABCD), event(999, 2, "H", 258), variable(181, 3, b"\0\xff")
        known, unknown, binary = self.jsonl(header(types) + block(0, *events) + END)
        self.assertEqual((known["thread"], known["unread"]), (7, "abcd"))
        found = [unknown[key] for key in ("type", "id", "description", "unread")]
        self.assertEqual(found, ["unknown", 999, "From the future", "0102"])
        self.assertEqual(binary["bytes"], "00ff")

    def test_names_are_resolved_wherever_they_are_defined_and_run_by_run(self):
        first = log_of(tick(5, 0, 1, 2), cost_centre(1, b"first"), exit_event(9))
        second = log_of(cost_centre(1, b"second"), tick(5, 0, 1))
        rows = self.jsonl(first + second, "--type", "prof_sample_cost_centre")
        found = [(row["part"], row["stack"]) for row in rows]
        self.assertEqual(found, [(1, ["first", "<id 2>"]), (2, ["second"])])

        bands = self.jsonl("ghc96-leak-hi", "--type", "heap_prof_sample_string")
        self.assertEqual({r["name"] for r in bands if r["label"] == "0x40b450"}, {"Response"})
        counters = self.jsonl("ghc96-ticky", "--type", "ticky_counter_sample")
        self.assertIn("Main.user", {row["name"] for row in counters})

    def test_neither_jobs_nor_a_pipe_nor_compression_changes_the_output(self):
        path = recorded("spans.eventlog")
        expected = self.export("jsonl", path, "-j1")
        piped = self.output("export", "--to", "jsonl", "-j4", "-", stdin=contents(path))
        self.assert_same_lines(piped, expected)
        packed = self.exported("jsonl", path, "a.jsonl.gz").read_bytes()
        self.assert_same_lines(gzip.decompress(packed), expected)


class Tables(ExportCase):
    def database(self, source, *options):
        db = sqlite3.connect(self.exported("sqlite", source, "test.db", *options))
        self.addCleanup(db.close)
        return db

    def test_the_schema_only_grows(self):
        db = self.database(STORY)
        self.assertEqual(db.execute("PRAGMA user_version").fetchone(), (1,))
        self.assertEqual(
            db.execute("PRAGMA application_id").fetchone(), struct.unpack(">I", b"EVSC")
        )
        for table, *columns in map(str.split, VERSION_1.strip().splitlines()):
            found = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            self.assertEqual(found[: len(columns)], columns)

    def test_the_three_formats_hold_the_same_rows(self):
        def as_csv(cell):
            return (
                "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)
            )

        db = self.database("healthy-par")
        for table in "process collections threads thread_states cap_states wakeups".split():
            rows = self.jsonl("healthy-par", "--table", table)
            self.assertTrue(rows)
            stored = db.execute(f"SELECT * FROM {table}").fetchall()
            self.assertEqual([tuple(row.values()) for row in rows], stored)
            cells = [{key: as_csv(cell) for key, cell in row.items()} for row in rows]
            self.assertEqual(self.csv("healthy-par", "--table", table), cells)
        stored = db.execute("SELECT * FROM events").fetchall()
        cells = [list(row.values()) for row in self.csv("healthy-par")]
        self.assertEqual(cells, [list(map(as_csv, row)) for row in stored])
        self.assertEqual(db.execute("SELECT events FROM process").fetchone(), (len(stored),))

    def test_collections_are_the_runtimes(self):
        for name in "heap-hT", "ghc96-sparks":
            keys = "allocated_bytes", "copied_bytes", "live_bytes", "generation"
            rows = [tuple(map(row.get, keys)) for row in self.jsonl(name, "--table=collections")]
            expected = [
                (a, c, live if g else None, g) for a, c, live, g in runtime_collections(name)
            ]
            self.assertEqual(rows, expected)

    def test_sparks_and_non_moving_cycles_are_the_runtimes(self):
        rows = self.jsonl("sparks-overflow", "--table", "spark_samples")
        totals = [sum(row[key] for row in rows) for key in ("converted", "overflowed", "fizzled")]
        self.assertEqual(totals, [329112, 947124, 43540])
        phases = self.jsonl("ghc96-nonmoving", "--table", "nonmoving_phases")
        syncs = recorded("ghc96-nonmoving.rts-S").read_text().count("# sync")
        self.assertEqual(Counter(row["phase"] for row in phases)["sync"], syncs)

    def test_profiles_are_the_runtimes(self):
        censuses = {}
        for row in self.jsonl("heap-hT", "--table", "heap_samples"):
            censuses.setdefault(row["census"], {})[row["label"]] = row["size_bytes"]
        expected = [sizes for _, sizes in read_hp(recorded("heap-hT.hp").read_bytes())]
        self.assertEqual(list(censuses.values()), expected)

        ticks = [r for r in self.jsonl("prof-time", "--table=time_samples") if not r["overhead"]]
        dedupe = [row for row in ticks if row["stack"] == "dedupe/main/Main.CAF"]
        self.assertEqual((len(ticks), round(100 * len(dedupe) / len(ticks), 1)), (1247, 55.1))

        samples = self.jsonl("ghc96-ticky", "--type", "ticky_counter_sample")
        counters = self.jsonl("ghc96-ticky", "--table", "ticky_counters")
        self.assertEqual(len(counters), 19)
        self.assertEqual(sum(r["entries"] for r in counters), sum(r["entries"] for r in samples))

    def test_spans_and_threads_are_those_planted_and_agree_with_the_threads_command(self):
        db = self.database("spans")
        self.assertEqual(db.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
        names = Counter(name for (name,) in db.execute("SELECT name FROM spans"))
        self.assertEqual([names["request"], names["db"], names["render"]], [2000] * 3)
        for column, table in ("name", "spans"), ("label", "threads"), ("marker", "markers"):
            self.assertLess(AWKWARD, {t for (t,) in db.execute(f"SELECT {column} FROM {table}")})

        parts = "running_ns + runnable_ns + gc_ns + foreign_ns + blocked_ns + unknown_ns"
        for table in "spans", "threads":
            wrong = db.execute(f"SELECT * FROM {table} WHERE {parts} != end_ns - start_ns")
            self.assertEqual(wrong.fetchall(), [])
        causes = dict(
            db.execute(
                "SELECT cause, sum(duration_ns) FROM thread_states"
                " WHERE state = 'blocked' GROUP BY 1"
            )
        )
        answer = json.loads(self.output("threads", "--json", self.source("spans")))
        self.assertEqual(causes, {row["cause"]: row["total_ns"] for row in answer["blocking"]})
        self.assertGreater(causes["delay"], 20 * 30_000_000 + 1980 * 200_000)

    def test_a_thread_by_hand_whole_and_in_a_window(self):
        keys = "start_ns end_ns finished runs running_ns runnable_ns blocked_ns".split()
        (row,) = self.jsonl(STORY, "--table=threads", "--thread=1")
        self.assertEqual([row[key] for key in keys], [10, 80, True, 2, 40, 10, 20])
        (row,) = self.jsonl(STORY, "--table=threads", "--match=main", "--from=30ns", "--until=60ns")
        self.assertEqual([row[key] for key in keys], [30, 60, False, 1, 20, 0, 10])
        rows = self.jsonl(STORY, "--table=cap_states", "--cap=1", "--match=running")
        self.assertEqual([(r["start_ns"], r["end_ns"], r["thread"]) for r in rows], [(25, 55, 2)])

    def test_rows_say_which_log_they_are_from(self):
        rows = self.jsonl(STORY + STORY, "--table=threads")
        found = sorted((row["part"], row["thread"]) for row in rows)
        self.assertEqual(found, [(1, 1), (1, 2), (2, 1), (2, 2)])

    def test_a_killed_or_damaged_log_says_so(self):
        query = "SELECT cut_short, damaged_places > 0, program FROM process"
        for name, expected in [
            ("killed-early", (1, 0, None)),
            ("ghc96-time-and-heap", (0, 1, "./ghc96-time-and-heap")),
        ]:
            self.assertEqual(self.database(name).execute(query).fetchone(), expected)

    def test_chosen_tables_and_what_an_empty_one_needs(self):
        db = self.database(STORY, "--table=threads,spans", "--table=process")
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master")]
        self.assertEqual(tables, ["process", "threads", "spans"])
        done = self.evscope("export", "--to=csv", "--table=heap_samples", self.file(STORY))
        self.assertIn(b"+RTS -l -hT", done.stderr)

    def test_a_full_disk_leaves_nothing_behind(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))

        path = recorded("prof-time.eventlog")
        for to, complaint in ("sqlite", b"TMPDIR"), ("jsonl", b"large"), ("trace", b"large"):
            source = recorded("set-caps.eventlog") if to == "trace" else path
            done = self.evscope(
                *("export", "--to", to, source, "-o", self.folder / "out"),
                code=2,
                env={**os.environ, "TMPDIR": str(self.folder)},
                preexec_fn=limit_files,
            )
            self.assertIn(complaint, done.stderr)
            self.assertEqual(list(self.folder.iterdir()), [])

    def test_mistakes(self):
        path = self.file(STORY)
        for options, complaint in [
            ("", "--to takes jsonl, csv"),
            ("--to xml", "--to takes jsonl, csv"),
            ("--to csv --table gc", "--table takes events, process, collections"),
            ("--to csv --table spans,threads", "csv holds one table"),
            ("--to csv --table collections --thread 1", "--thread does not apply"),
            ("--to trace --table spans", "--table does not apply"),
            ("--to trace --start a --stop a", "must differ"),
            (f"--to csv -o {path}", "input"),
        ]:
            with self.subTest(options):
                self.assert_refused(complaint, "export", *options.split(), path)
        self.assertEqual(path.read_bytes(), STORY)
