import random
import struct
import unittest

from harness import END, NO_CAP, VARIABLE, block, contents, event, header, header_of
from harness import needs_peer, recorded, variable
from rewriting import RewriteCase, read_events


class Repair(RewriteCase):
    def test_a_sound_log_is_copied(self):
        log = contents(recorded("ghc96-leak-hi.eventlog"))
        self.assertTrue(self.rewrite("repair", log) == log)

    def test_invalid_text_surplus_bytes_and_impossible_values(self):
        table = struct.pack(">Q", 1) + b"a\x002\0c\0d\0e\0f\0"
        events = [
            variable(19, 10, b"caf\xc3\xa9 \xff\xe2\x82"),
            variable(181, 11, b"\xff"),
            event(2, 12, "IHI", 1, 999, 0),
            variable(169, 13, table + b"more"),
        ]
        types = {2: 10, 18: 14, 19: (VARIABLE, b"\xff"), 169: VARIABLE, 181: VARIABLE}
        mended = self.rewrite("repair", header(types) + block(0, *events) + END, warns=b"mended 2")
        self.assertEqual(
            [each.payload for each in read_events(mended)], [b"caf\xc3\xa9 ???", b"\xff", table]
        )
        self.assertIn(b"User message", mended)

    def test_a_restart_keeps_its_ids_and_a_concatenation_gets_new_ones(self):
        def log(time):
            return header_of("healthy-par") + block(0, event(1, time, "I", 1)) + END

        joined = self.rewrite("repair", log(100) + log(200), warns=b"restart")
        self.assertEqual([each[2:] for each in read_events(joined)], [(0, b"\0\0\0\1")] * 2)
        merged = self.rewrite("repair", log(100) + log(10), warns=b"2 separate runs")
        self.assertEqual(
            [each[2:] for each in read_events(merged)], [(0, b"\0\0\0\1"), (1, b"\0\0\0\2")]
        )

    def test_check_accepts_a_repair_and_stats_knows_what_was_lost(self):
        chance = random.Random(5)
        for name in "ghc96-flush", "healthy-par", "set-caps", "ghc96-fork":
            log = contents(recorded(name + ".eventlog"))
            for _ in range(2):
                at = chance.randrange(4000, len(log) - 3000)
                for damaged in log[:at], log[:at] + bytes(2000) + log[at + 2000 :]:
                    with self.subTest(name=name, at=at, size=len(damaged)):
                        self.rewrite("repair", damaged, warns=b"")
                        self.output("check", "--strict", self.out)
                        original = self.evscope("stats", self.file(damaged), code=None)
                        repaired = self.evscope("stats", self.out, code=None)
                        self.assertEqual(repaired.stdout, original.stdout)

    def test_scars_survive_cut_and_scrub(self):
        repaired = self.rewrite("repair", recorded("killed.eventlog"), warns=b"cut short")
        self.assertTrue(self.rewrite("cut", repaired) == repaired)
        self.rewrite("scrub", repaired)
        self.assertIn(b"repaired", self.output("info", self.out))

    def test_a_marker_before_the_header_goes(self):
        head, body = header({1: 4, 18: 14}), block(0, event(1, 50, "I", 1)) + END
        stray = event(18, 20, "IQH", 24 + len(head), 30, NO_CAP)
        self.assertEqual(self.rewrite("repair", stray + head + body), head + body)


@needs_peer
class ReadByThePeer(RewriteCase):
    def assert_read_in_full(self, log):
        """Returns the lines, which are the same for both readers."""
        self.rewrite("repair", log, warns=b"")
        lines = self.peer_shown(self.out)
        self.assertEqual(len(lines), len(self.shown("--strict", self.out)))
        return lines

    def test_the_log_that_ghc_corrupted(self):
        lines = self.assert_read_in_full(recorded("ghc96-time-and-heap.eventlog"))
        self.assertGreaterEqual(sum(b"prof sample" in x and b"cap no" in x for x in lines), 2900)
        self.assertEqual(sum(b"start heap prof sample" in line for line in lines), 38)

    def test_a_killed_program_that_wrote_only_its_header(self):
        self.assertEqual(self.assert_read_in_full(recorded("killed-early.eventlog")), [])

    def test_concatenated_logs_of_two_versions(self):
        paths = [recorded("healthy-fold.eventlog"), recorded("ghc96-sparks.eventlog")]
        lines = self.assert_read_in_full(b"".join(map(contents, paths)))
        self.assertEqual(len(lines), sum(len(self.peer_shown(path)) for path in paths))

    def test_seeded_damage(self):
        path = recorded("healthy-batches.eventlog")
        log, true, chance = contents(path), set(self.peer_shown(path)), random.Random(3)
        damaged = [log.replace(b"\n", b"\r\n"), log + bytes(500), log[:40] + b"!" + log[41:]]
        for _ in range(3):
            at = chance.randrange(len(log) * 3 // 4, len(log))
            front, back = log[:at], log[at:]
            damaged += [front, front + bytes(99) + back[99:], front + b"\xfe" + back[1:]]
        for number, each in enumerate(damaged):
            with self.subTest(number):
                lines = set(self.assert_read_in_full(each))
                self.assertGreater(len(lines), len(true) * 0.7)
                self.assertLessEqual(len(lines - true), 1)  # the damaged event may read as sound


if __name__ == "__main__":
    unittest.main()
