import struct
import unittest

from harness import END, NO_CAP, PUBLIC, VARIABLE, block, event, header, header_of
from harness import needs_peer, needs_public, recorded, variable
from rewriting import RewriteCase, read_events, read_header

HIGH = 1 << 48


def pack(layout, *fields):
    return struct.pack(">" + layout, *fields)


class Merge(RewriteCase):
    def merge(self, *logs, options=(), code=0):
        paths = [self.file(log, f"{number}.eventlog") for number, log in enumerate(logs)]
        self.said = self.evscope("merge", *options, self.out, *paths, code=code).stderr
        return read_events(self.out.read_bytes()) if code == 0 else None

    def test_every_kind_of_id_is_shifted(self):
        def events(cap, thread, capset, centre, high):
            label = b"%#x\0" % (high + 0x40)
            return [
                (2, pack("IHI", thread + 1, 8, thread + 2)),  # a black hole's owner
                (2, pack("IHI", thread + 1, 2, 110)),  # a stack's size
                (4, pack("IH", thread + 1, cap + 1)),
                (50, pack("IQ", capset, 4096)),
                (55, pack("QHQ", high + 0x7F00, cap, 99)),
                (161, pack("I", centre + 3) + b"f\0M\0l\0\0"),
                (164, pack("BQ", 0, 16) + label),
                (167, pack("IQBII", cap, 5, 2, centre + 3, centre + 1)),
                (169, pack("Q", high + 0x40) + b"t\x001\0T\0l\0M\0s\0"),
                (206, pack("H", cap)),
            ]

        sizes = read_header(header_of("ghc96-sparks"))[0]
        records = [
            variable(id, 9, data) if sizes[id] == VARIABLE else event(id, 9) + data
            for id, data in events(0, 0, 0, 0, 0)
        ]
        log = header_of("ghc96-sparks") + block(0, *records) + END
        found = self.merge(log, log, log)
        expected = [pair for n in range(3) for pair in events(2 * n, 2 * n, n, 3 * n, HIGH * n)]
        self.assertEqual([(each.id, each.payload) for each in found], expected)
        self.assertEqual([each.cap for each in found], [0] * 10 + [2] * 10 + [4] * 10)

    def test_differing_sizes_and_stop_tables(self):
        ghc_6_12 = header({0: 8, 2: 10, 18: 14}) + block(0, event(2, 1, "IH", 1, 5)) + END
        stops = [event(2, 1, "IHI", 1, 8, 0), event(2, 2, "IHI", 1, 9, 1)]
        ghc_7_8_2 = header({2: 10, 18: 14, 58: VARIABLE}) + block(0, *stops) + END
        found = [each.payload for each in self.merge(ghc_6_12, ghc_7_8_2)]
        self.assertEqual(found, [pack("IHI", *x) for x in [(1, 5, 0), (2, 20, 0), (2, 8, 2)]])
        self.assertIn(59, read_header(self.out.read_bytes())[0])
        self.assertIn(b"0.eventlog: 1 of its events lack a field", self.said)

        found = [each.payload for each in self.merge(ghc_7_8_2, ghc_7_8_2)]
        self.assertEqual(found[2:], [pack("IHI", 2, 8, 0), pack("IHI", 2, 9, 2)])
        self.assertNotIn(59, read_header(self.out.read_bytes())[0])

    def test_both_layouts_of_the_census(self):
        old = header({18: 14, 207: 13}) + block(NO_CAP, event(207, 1, "B3I", 5, 1, 2, 3)) + END
        new = header({18: 14, 207: 14}) + block(NO_CAP, event(207, 1, "H3I", 32, 1, 2, 3)) + END
        self.assertEqual({e.payload for e in self.merge(old, new)}, {pack("H3I", 32, 1, 2, 3)})
        self.assertEqual({e.payload for e in self.merge(old, old)}, {pack("B3I", 5, 1, 2, 3)})

    def test_unknown_types_and_surplus_bytes(self):
        def log(size):
            events = event(1, 1, "I2s", 1, b"xy"), event(300, 2) + b"u" * size
            return header({1: 6, 18: 14, 300: size}) + block(0, *events) + END

        found = [(each.id, each.payload[-2:]) for each in self.merge(log(1), log(2), log(1))]
        self.assertEqual(found[::2], [(1, b"xy")] * 3)
        self.assertEqual(found[1::2], [(300, b"u"), (0x8000, b"uu"), (300, b"u")])

    def test_wall_clock(self):
        def log(seconds):
            events = event(43, 100, "IQI", 1, seconds, 100), event(166, 900, "QQ", 0, 500)
            return header_of("healthy-par") + block(NO_CAP, *events) + END

        self.assertEqual([e.time for e in self.merge(log(1002), log(1000))], [100, 900] * 2)
        for seconds in (2, 300 * 86400):
            found = self.merge(log(1000 + seconds), log(1000), options=["--wall-clock"])
            late = seconds * 10**9
            self.assertEqual([each.time for each in found], [late + 100, late + 900, 100, 900])
            self.assertEqual(found[1].payload, pack("QQ", 0, late + 500))
            self.assertEqual(len(self.shown("--strict", self.out)), 4)

    def test_refusals_name_the_input_and_write_nothing(self):
        def log(thread):
            return header({1: 4, 18: 14}) + block(0, event(1, 1, "I", thread)) + END

        self.merge(log(1), log(1), options=["--wall-clock"], code=2)
        self.assertIn(b"0.eventlog: it has no wall-clock time", self.said)
        self.merge(log(2**32 - 2), log(2), log(1), code=2)
        self.assertIn(b"1.eventlog: its thread 2 would become 4294967296", self.said)
        self.merge(log(1), b"junk", code=2)
        self.assertFalse(self.out.exists())

    def assert_peer_reads(self, *paths):
        self.evscope("merge", self.out, *paths)
        lines = self.peer_shown(self.out)
        self.assertEqual(len(lines), sum(len(self.peer_shown(path)) for path in paths))
        self.assertEqual(lines, self.shown("--strict", self.out))

    @needs_peer
    def test_profiles_of_two_versions(self):
        names = "prof-time-par", "ghc96-leak-hi", "heap-hT"
        self.assert_peer_reads(*(recorded(name + ".eventlog") for name in names))

    @needs_peer
    @needs_public
    def test_old_runtimes(self):
        names = "queens-ghc-6.12.1", "queens-ghc-7.0.2", "782stop", "nonmoving-gc-census"
        self.assert_peer_reads(*(PUBLIC / "ghc-events" / (name + ".eventlog") for name in names))

    @needs_public
    def test_mercury_has_a_number_for_no_thread(self):
        path = PUBLIC / "ghc-events" / "mandelbrot-mmc-2011-06-14.eventlog"
        self.evscope("merge", self.out, path, path)
        self.assertEqual(len(self.shown("--strict", self.out)), 2 * len(self.shown(path)))
        self.evscope("check", self.out)


if __name__ == "__main__":
    unittest.main()
