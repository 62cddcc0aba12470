"""sql: the questions of the docs, loading no more and no less than a query reads, and refusals."""

import json
import os
import re
import resource
import signal
import sqlite3
from contextlib import closing

from export_support import ExportCase, documented, runtime_collections
from harness import ROOT, contents, recorded


class Sql(ExportCase):
    def rows(self, log, query, *options):
        done = self.evscope("sql", "--json", *options, self.source(log), query)
        return json.loads(done.stdout)["rows"]

    def test_the_five_questions_of_the_docs(self):
        pauses, slow, lock, growth, markers = documented("export.md", "sql")

        worst = self.rows("long-pauses", pauses)[0]
        self.assertAlmostEqual(worst["pause_ns"] / 1e6, 188.5, delta=0.05)
        self.assertEqual(worst["generation"], 1)

        requests = self.rows("spans", slow)
        self.assertEqual([int(row["detail"]) % 100 for row in requests], [0] * 5)
        self.assertGreaterEqual(min(r["blocked_ns"] + r["gc_ns"] for r in requests), 30_000_000)

        waits = self.rows("mvar-contention", lock)
        self.assertEqual(waits[0]["cause"], "mvar")
        self.assertAlmostEqual(waits[0]["waits"], 7992, delta=20)

        band = self.rows("cache-growth-hT", growth)[0]
        self.assertRegex(band["name"], r"Data\.Map\.Internal\.Bin$")
        self.assertEqual(band["peak_bytes"], 18382944)

        waves = self.rows("spans", markers)
        self.assertEqual([row["marker"] for row in waves], [f"wave {i}" for i in range(5)])
        allocated = [row[0] for row in runtime_collections("spans")]
        for row in waves:
            count = row["collections"]
            self.assertGreater(count, 0)
            self.assertEqual(row["allocated_bytes"], sum(allocated[:count]))
            del allocated[:count]

    def test_the_docs_have_every_column(self):
        page = (ROOT / "docs" / "export.md").read_text()
        with closing(sqlite3.connect(":memory:")) as db:
            db.executescript(self.output("sql", "--schema").decode())
            for (table,) in db.execute("SELECT name FROM sqlite_master").fetchall():
                (cell,) = re.findall(
                    rf"^\| `{table}` \|.*\|(.*)\|$", page.split("\n## Tables")[1], re.M
                )
                columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
                self.assertEqual(re.findall(r"`(\w+)`", cell), columns)

    def test_answers_are_those_of_a_full_export(self):
        queries = [
            "SELECT count(*) FROM threads JOIN wakeups USING (thread)",
            "SELECT count(*) FROM threads NATURAL JOIN thread_states",
            "SELECT (SELECT count(*) FROM collections), EXISTS (SELECT 1 FROM cap_states)",
            "SELECT count(*) FROM events a JOIN events b USING (fields) WHERE a.type = 'heap_live'",
            "SELECT max(fields ->> 'live_bytes') FROM main.EVENTS WHERE type = 'heap_live'",
            "SELECT count(*) FROM events WHERE type = 'gc_start' OR cap IS NULL",
            "SELECT count(*) FROM events WHERE type = 'gc_start' OR type = 'run_thread'",
            "SELECT count(*) FROM events WHERE type = 'GC_START' COLLATE NOCASE",
            "SELECT count(*) FROM events WHERE NOT type = 'gc_start'",
            "SELECT count(*), count(thread) FROM events WHERE type = 'request_par_gc'",
            "SELECT count(*) FROM threads RIGHT JOIN events ON type = 'gc_start'",
            "SELECT count(*) FROM events LEFT JOIN threads ON type = 'gc_start'",
            "SELECT count(*) FROM threads LEFT JOIN events ON type = 'gc_end' WHERE type IS NULL",
            "SELECT max(n) FROM (SELECT type, row_number() OVER (ORDER BY time_ns) n FROM events)"
            " WHERE type = 'gc_end'",
            "SELECT count(*) FROM (SELECT type FROM events LIMIT 200) WHERE type = 'gc_end'",
            "SELECT max(rowid) FROM events WHERE type = 'gc_end'",
            "SELECT value FROM events, json_each(fields, '$.arguments')"
            " WHERE events.type = 'program_args'",
        ]
        with closing(sqlite3.connect(self.exported("sqlite", "healthy-par", "a.db"))) as db:
            for query in queries:
                found = [tuple(row.values()) for row in self.rows("healthy-par", query)]
                self.assertEqual(found, db.execute(query).fetchall(), query)

    def test_it_loads_only_what_is_named(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

        path = self.plain(recorded("spans.eventlog"))
        for query, code in [
            ("SELECT * FROM collections", 0),
            ("SELECT * FROM events WHERE type = 'user_marker'", 0),
            ("SELECT count(*) FROM events", 2),
        ]:
            self.evscope("sql", path, query, code=code, preexec_fn=limit_files)

    def test_filters_a_pipe_and_the_three_outputs(self):
        query = "SELECT marker, time_ns / time_ns AS one, 2048 AS size_bytes, 1 AS one FROM markers"
        window = "--from", "wave 3", "--until", "wave 4"
        data = contents(recorded("spans.eventlog"))
        self.assertEqual(
            self.output("sql", "--csv", *window, "-", query, stdin=data),
            b"marker,one,size_bytes,one:2\r\nwave 3,1,2048,1\r\nwave 4,1,2048,1\r\n",
        )
        text = self.output("sql", self.file(data), query)
        self.assertIn(b"2.00 KiB", text)
        self.assertNotIn(b"\x1b", text)
        row = self.rows("healthy-fold", "SELECT NULL a, -1 b, 0.5 c, x'00ff' d, '' e")
        self.assertEqual(row, [{"a": None, "b": -1, "c": 0.5, "d": "00ff", "e": ""}])

    def test_an_empty_table_gets_its_flags(self):
        done = self.evscope("sql", self.source("healthy-fold"), "SELECT * FROM time_samples")
        self.assertIn(b"-prof -fprof-auto", done.stderr)

    def test_it_only_reads(self):
        path = self.source("healthy-fold")
        for query, complaint in [
            ("DELETE FROM events", "may only read"),
            ("DELETE FROM events RETURNING *", "may only read"),
            (f"ATTACH '{self.folder}/a.db' AS a", "may only read"),
            (f"VACUUM INTO '{self.folder}/a.db'", "may only read"),
            ("SELECT 1; DROP TABLE events", "one statement"),
            ("", "empty"),
            ("SELEC 1", "syntax error"),
            ("SELECT * FROM gc", "the tables are events, process, collections"),
            ("SELECT pause FROM collections", "--schema"),
            ("SELECT json('{')", "malformed JSON"),
        ]:
            self.assert_refused(complaint, "sql", path, query)
        self.assertEqual(os.listdir(self.folder), [])

    def test_an_endless_answer_is_refused(self):
        query = (
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
            " SELECT CAST(zeroblob(4000000) AS TEXT) FROM n"
        )
        self.assert_refused("add a LIMIT", "sql", self.source("healthy-fold"), query)
