"""Layouts that no recorded log has, and each kind of damage with its message."""

import struct

from harness import END, NO_CAP, VARIABLE, Case, block, contents, event, header, header_of
from harness import recorded, variable

MODERN = header_of("ghc96-sparks")


def run(time, thread=1):
    return event(1, time, "I", thread)


def ipe(time, name, extra_declared=0, surplus=b""):
    payload = struct.pack(">Q", 0x40) + name + b"\x0015\0T\0l\0M\0M.hs:1\0" + surplus
    return variable(169, time, payload, (len(payload) + extra_declared) % 65536)


class Format(Case):
    def lines(self, log):
        return self.output("inc", self.file(log)).decode().splitlines()

    def test_a_future_log_has_unknown_events_and_surplus_fields(self):
        types = {1: 8, 18: 14, 51: 40, 53: 10, 59: 0, 164: VARIABLE, 230: VARIABLE, 999: 3}
        log = header(types) + block(
            3,
            event(1, 10, "II", 7, 99),
            event(999, 20, "3s", b"abc"),
            variable(230, 30, b"\0\1\2"),
            event(51, 40, "IQ28s", 0, 1234, b"x" * 28),
            variable(164, 50, b"\0" + struct.pack(">Q", 8) + b"THUNK\0and more to come"),
            event(53, 60, "10s", b"too short"),
        )
        self.assertEqual(
            self.lines(log + END),
            [
                "10: cap 3: running thread 7",
                "20: cap 3: Unknown Event (ref: 999)",
                "30: cap 3: Unknown Event (ref: 230)",
                "40: cap 3: live data in heap capset 0: 1234 bytes",
                "50: cap 3: heap prof sample 0, residency 8, label THUNK",
                "60: cap 3: Unknown Event (ref: 53)",
            ],
        )

    def test_every_length_that_an_info_table_may_declare(self):
        names = [b"exact", b"one-over", b"surplus", b"w" * 65535, b"v" * 65530, b"last"]
        log = MODERN + block(
            NO_CAP,
            ipe(1, names[0]),
            ipe(2, names[1], extra_declared=1),
            ipe(3, names[2], surplus=b"later"),
            ipe(4, names[3]),
            ipe(5, names[4], extra_declared=1),
            ipe(6, names[5], extra_declared=1),
        )
        expected = [f"{i}: Info Table: 40:15:{n.decode()} - M.hs:1" for i, n in enumerate(names, 1)]
        self.assertEqual(self.lines(log + END), expected)

    def test_the_wrong_sizes_of_a_9_3_snapshot(self):
        log = header({55: 14, 201: 0, 212: 32})
        log += event(201, 1, "I", 5) + event(212, 2) + event(55, 3, "QHQ", 255, 1, 77) + END
        self.assertEqual(
            self.lines(log),
            [
                "1: concurrent mark ended: marked 5 objects",
                "2: ticky begin counter sample",
                "3: task 0xff created on cap 1 with OS kernel thread 77",
            ],
        )

    def test_the_wrong_sizes_of_eden_on_6_12(self):
        log = header({0: 8, 64: 12, 69: 25}) + event(0, 1, "I", 2) + event(64, 2, "II", 2, 9)
        log += event(69, 3, "BIIII", 0x57, 1, 2, 3, 4) + END
        self.assertEqual(
            self.lines(log)[1:],
            [
                "2: assigning thread 2 to process 9",
                "3: sending/receiving message with tag DataMes from process 1, thread 2 "
                "to process 3 on inport 4",
            ],
        )

    def test_the_header_chooses_the_table_of_stop_statuses(self):
        for flags, status, words in [
            ({}, 9, "blocked on I/O read"),
            ({58: VARIABLE}, 8, "blocked reading an MVar"),
            ({58: VARIABLE}, 9, "blocked on black hole owned by thread 4"),
            ({58: VARIABLE}, 19, "blocked in throwTo"),
            ({58: VARIABLE, 59: 0}, 20, "blocked reading an MVar"),
        ]:
            log = header({2: 10, **flags}) + event(2, 1, "IHI", 1, status, 4) + END
            self.assertEqual(self.lines(log), [f"1: stopping thread 1 ({words})"])

    def test_a_log_from_before_6_12_is_not_misread_in_silence(self):
        log = header({0: 10, 7: 2}) + event(0, 1, "HQ", 0, 4) + END
        self.assertIn(b"before 6.12", self.evscope("show", self.file(log)).stderr)

    def test_a_collection_may_be_stamped_before_a_slow_flush(self):
        opened = 2_384_224_000
        for early in opened - 1_189_269, opened - 2**24, opened - 2**31:
            for place in range(3):
                events = [event(54, opened + 500 + 20_000_000 * i) for i in range(6)]
                events.insert(place, event(10, early))
                body = b"".join(events)
                marker = event(18, opened, "IQH", 24 + len(body), opened + 10**9, 1)
                lines = self.lines(MODERN + marker + body + END)
                self.assertEqual((len(lines), lines[place]), (7, f"{early}: cap 1: finished GC"))

    def test_events_between_blocks_have_no_capability(self):
        log = MODERN + run(1) + block(2, run(2), run(3)) + run(4) + block(1, run(5)) + END
        caps = [line.split(": ")[1] for line in self.lines(log)]
        self.assertEqual(caps, ["running thread 1", "cap 2", "cap 2", "running thread 1", "cap 1"])

    def test_several_logs_in_one_file_are_read_in_turn(self):
        first, second = (contents(recorded(n + ".eventlog")) for n in ("ticky", "ghc96-ticky"))
        stray_marker = event(18, 5, "IQH", 24 + 2688, 9, NO_CAP)

        def events(log):
            return self.output("show", self.file(log)).split(b"\nEvents:\n")[1][:-1]

        self.assertEqual(events(first + second), events(first) + events(second))
        self.assertEqual(events(stray_marker + first), events(first))
        self.assertEqual(events(second + stray_marker + first), events(second) + events(first))


class Damage(Case):
    events = [run(1_000_000_000 + 1000 * i, i + 1) for i in range(12)]
    other_block = block(1, run(1_000_000_500, 50), run(1_000_001_500, 51))

    def check(self, data, lost, *words):
        """`data` follows the header. Only the events at the indexes in `lost` may be missing."""
        sound = MODERN + block(0, *self.events) + self.other_block + END
        lines = self.output("inc", self.file(sound)).splitlines()
        done = self.evscope("inc", self.file(MODERN + data))
        self.assertEqual(
            done.stdout.splitlines(), [x for i, x in enumerate(lines) if i not in lost]
        )
        self.assertEqual(done.stderr.count(b"\n"), 1, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr.decode())
        self.evscope("show", "--strict", self.file(MODERN + data), code=1)

    def patched(self, offset, replacement):
        data = block(0, *self.events) + self.other_block + END
        return data[:offset] + replacement + data[offset + len(replacement) :]

    @staticmethod
    def at(index):
        return 24 + 14 * index

    def test_an_undeclared_id(self):
        where = f"at byte {len(MODERN) + self.at(5)}:"
        self.check(self.patched(self.at(5), b"\3\xe7"), {5}, where, "id 999", "skipped 14 bytes")

    def test_a_flipped_byte_in_a_time(self):
        for byte in range(2, 7):
            self.check(self.patched(self.at(5) + byte, b"\x40"), {5}, "impossible timestamp")

    def test_zeros_that_begin_inside_an_event_take_it_too(self):
        self.check(self.patched(self.at(3) + 12, bytes(32)), {3, 4, 5, 6}, "zero bytes")

    def test_a_wrong_block_size_loses_nothing(self):
        for size in 0, 24, self.at(4), self.at(4) + 5, self.at(12) + 7, 2**32 - 1:
            with self.subTest(size):
                self.check(self.patched(10, struct.pack(">I", size)), (), "no event is lost")

    def test_a_block_marker_with_a_damaged_id_keeps_its_capability(self):
        self.check(self.patched(self.at(12), b"\x77"), (), "block marker with id")

    def test_a_payload_too_short_for_its_fields(self):
        label = variable(44, 1_000_004_500, b"\0\1")
        data = block(0, *self.events[:5], label, *self.events[5:]) + self.other_block + END
        self.check(data, (), "id 44", "too short")

    def test_a_length_that_swallows_later_events(self):
        message = variable(19, 1_000_004_500, b"text", 4 + 3 * 14)
        data = block(0, *self.events[:5], message, *self.events[5:]) + self.other_block + END
        self.check(data, (), "id 19")

    def test_a_false_end_marker(self):
        self.check(self.patched(self.at(5), END), {5}, "id 65535")

    def test_padding_after_the_end(self):
        self.check(self.patched(0, b"") + bytes(5000), (), "after the end marker", "5000 bytes")

    def test_a_cut_says_what_is_missing(self):
        data = self.patched(0, b"")[: self.at(9) + 3]
        self.check(data, range(9, 14), "cut short", "last 39 bytes", "capability 0", "end marker")

    def test_a_cut_log_followed_by_another(self):
        data = self.patched(0, b"")[: self.at(9) + 3] + MODERN + self.other_block + END
        self.check(data, range(9, 12), "cut short")

    def test_a_damaged_header_is_mended(self):
        log = contents(recorded("healthy-par.eventlog"))
        for offset in 0, 9, 19, 38, 2687:
            done = self.evscope("inc", self.file(log[:offset] + b"?" + log[offset + 1 :]))
            self.assertIn(b"damage in the header", done.stderr)
            self.assertEqual(done.stdout, self.output("inc", recorded("healthy-par.eventlog")))

    def test_any_time_outside_a_runtimes_block_is_damage(self):
        log = contents(recorded("healthy-par.eventlog"))
        at = log.index(b"\0\x35\0\0\0\0", 9000)  # a GC_STATS_GHC
        expected = self.output("inc", self.file(log)).splitlines()
        for time in 0, 43_172_921_088, 2**40 - 2**31:
            done = self.evscope(
                "inc", self.file(log[: at + 2] + struct.pack(">Q", time) + log[at + 10 :])
            )
            self.assertLessEqual(set(done.stdout.splitlines()), set(expected))
            self.assertGreaterEqual(done.stdout.count(b"\n"), len(expected) - 2)
            self.assertIn(b"skipped", done.stderr)

    def test_a_sector_of_another_log_is_skipped(self):
        log = contents(recorded("healthy-par.eventlog"))
        other = contents(recorded("slow-sync.eventlog"))[75000:75512]
        expected = self.output("inc", self.file(log)).splitlines()
        done = self.evscope("inc", self.file(log[:6144] + other + log[6656:]))
        self.assertLessEqual(set(done.stdout.splitlines()), set(expected))
        self.assertGreaterEqual(done.stdout.count(b"\n"), len(expected) - 53)

    def test_invalid_utf8_is_kept(self):
        log = MODERN + block(0, variable(19, 1, b"caf\xe9")) + END
        self.assertEqual(self.output("inc", self.file(log)), b"1: cap 0: caf\xe9\n")

    def test_the_log_that_ghc_itself_spliced(self):
        done = self.evscope("show", recorded("ghc96-time-and-heap.eventlog"))
        censuses = contents(recorded("ghc96-time-and-heap.hp")).count(b"BEGIN_SAMPLE") - 2
        self.assertEqual(done.stdout.count(b": start heap prof sample"), censuses)
        lines = [line for line in done.stdout.splitlines() if b": cap no 0, prof sample" in line]
        ticks = [int(line.split()[6].rstrip(b",")) for line in lines]
        self.assertGreaterEqual(len(ticks), 2914)
        self.assertEqual(ticks, sorted(set(ticks) & set(range(1, 2917))))

    def test_much_damage_is_summed_up(self):
        broken = [x if i % 5 else b"\x7f" + x[1:] for i, x in enumerate(self.events * 9, 1)]
        timed = [x[:2] + struct.pack(">Q", 10**9 + i) + x[10:] for i, x in enumerate(broken)]
        done = self.evscope("inc", self.file(MODERN + block(0, *timed) + END))
        self.assertEqual(done.stdout.count(b"\n"), 108 - 21)
        self.assertEqual(done.stderr.count(b"\n"), 6)
        self.assertIn(b"damaged in 21 places in all, with 294 bytes skipped", done.stderr)
