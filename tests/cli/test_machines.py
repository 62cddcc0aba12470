"""validate, simulate and profile, against ghc-events itself."""

import random
import struct

from harness import END, NO_CAP, PUBLIC, Case, block, contents, event, header_of
from harness import needs_peer, needs_public, recorded, sound_logs

MACHINES = ["threads", "threadpool", "threadrun", "taskpool", "tasks", "sparks"]
COMMANDS = [(verb, machine) for verb in ("validate", "simulate") for machine in MACHINES]
COMMANDS += [("profile", "threads"), ("profile", "sparks")]
HEADER = header_of("healthy-fold")
YIELD, FINISHED = 3, 5
LAYOUTS = {
    "create": (0, "I"),
    "run": (1, "I"),
    "stop": (2, "IHI"),
    "migrate": (4, "IH"),
    "wake": (8, "IH"),
    "spark_thread": (15, "I"),
    "spark": (38, ""),
    "steal": (39, "H"),
    "task": (55, "QHQ"),
    "move_task": (56, "QHH"),
    "end_task": (57, "Q"),
    "start_up": (25, "IH"),
    "create_cap": (45, "H"),
}
START = [(NO_CAP, "start_up", 0, 2), (0, "create", 1)]


def stop(cap, thread, status=YIELD):
    return (cap, "stop", thread, status, 77)


def log_of(steps, end=END, times=None):
    """A step is a capability, a key of LAYOUTS and the fields. Each capability gets one block."""
    blocks = {}
    for time, (cap, name, *fields) in zip(times or range(1000, 10**9, 10), steps):
        id, layout = LAYOUTS[name]
        blocks.setdefault(cap, []).append(event(id, time, layout, *fields))
    return HEADER + b"".join(block(cap, *blocks[cap]) for cap in sorted(blocks)) + end


class MachineCase(Case):
    def assert_as_peer(self, command, path, code=None):
        theirs = self.run_program("ghc-events", *command, path).stdout
        invalid = int(theirs.startswith(b"Invalid") or b"\nInvalid:\n" in theirs)
        self.assert_same_lines(self.evscope(*command, path, code=invalid).stdout, theirs)
        if code is not None:
            self.assertEqual(invalid, code)

    def assert_forgiven(self, machines, data):
        path = self.file(data)
        for machine in machines:
            with self.subTest(machine):
                theirs = self.run_program("ghc-events", "validate", machine, path).stdout
                self.assertTrue(theirs.startswith(b"Invalid"))
                ours = self.evscope("validate", machine, path).stdout
                self.assertTrue(ours.startswith(b"Valid event log: "))


@needs_peer
class SameOutput(MachineCase):
    def test_every_command_on_real_logs(self):
        for name in ("ghc96-sparks", "ghc96-fork.child"):
            for command in COMMANDS:
                with self.subTest(name=name, command=command):
                    self.assert_as_peer(command, recorded(name + ".eventlog"), code=0)

    def test_real_spark_threads(self):
        path = self.plain(recorded("sparks-full.eventlog"))
        self.assert_as_peer(("profile", "sparks"), path, code=0)

    @needs_public
    def test_old_runtimes(self):
        for name in ("queens-ghc-6.12.1", "queens-ghc-7.0.2", "782stop", "pre77stop"):
            for command in (("simulate", "threads"), ("simulate", "sparks")):
                with self.subTest(name=name, command=command):
                    self.assert_as_peer(command, PUBLIC / "ghc-events" / f"{name}.eventlog")

    def test_every_stop_status(self):
        steps = list(START)
        for status in [each for each in range(23) if each != FINISHED] + [FINISHED]:
            steps += [(0, "run", 1), stop(0, 1, status), (1, "wake", 1, 0)]
        self.assert_as_peer(("simulate", "threads"), self.file(log_of(steps)), code=0)

    def test_scattered_ids_are_printed_in_order(self):
        threads = random.Random(1).sample(range(2, 2**32), 300)
        steps = START + [(0, "create", each) for each in threads]
        steps += [stop(0, each, FINISHED) for each in threads[:280]]
        steps += [(0, "migrate", each, 3) for each in threads[280:]]
        self.assert_as_peer(("validate", "threadpool"), self.file(log_of(steps)), code=0)

    def test_each_fault_gets_the_same_dump(self):
        sound = START + [
            (NO_CAP, "task", 2**63, 0, 50),
            (NO_CAP, "task", 7, 1, 60),
            (NO_CAP, "move_task", 7, 1, 2),
            (1, "create", 2),
            (1, "spark_thread", 2),
            (1, "run", 2),
            (1, "spark"),
            (1, "steal", 0),
            (0, "create", 3),
            (0, "spark_thread", 3),
            (0, "migrate", 3, 2),
            (2, "run", 3),
            stop(2, 3, FINISHED),
        ]
        faults = [
            ((0, "create", 1), ["threads", "threadpool"]),
            ((0, "run", 9), ["threads"]),
            ((0, "run", 2), ["threads", "threadrun", "sparks"]),
            ((1, "run", 1), ["threadrun", "sparks"]),
            ((0, "run", 3), ["threads", "sparks"]),
            ((NO_CAP, "run", 1), ["threadrun", "sparks"]),
            (stop(0, 1), ["threads", "threadrun"]),
            (stop(0, 3, FINISHED), ["threadpool", "sparks"]),
            ((1, "wake", 2, 1), ["threads"]),
            ((1, "wake", 9, 1), ["threads"]),
            ((0, "migrate", 3, 1), ["threadpool"]),
            ((0, "spark_thread", 2), ["sparks"]),
            ((NO_CAP, "task", 7, 0, 70), ["taskpool", "tasks"]),
            ((NO_CAP, "task", 8, 0, 60), ["tasks"]),
            ((NO_CAP, "move_task", 7, 1, 0), ["taskpool"]),
            ((NO_CAP, "end_task", 8), ["taskpool", "tasks"]),
        ]
        dumped = set()
        for fault, machines in faults:
            path = self.file(log_of(sound + [fault, (0, "create", 20)]))
            for command in COMMANDS:
                if command[1] in machines and (command[0] == "validate" or command not in dumped):
                    dumped.add(command)
                    with self.subTest(fault=fault, command=command):
                        self.assert_as_peer(command, path, code=1)
        self.assertEqual(dumped, set(COMMANDS))

    def test_spark_thread_created_while_another_runs(self):
        steps = START + [(0, "spark_thread", 1), (0, "run", 1), (0, "spark_thread", 2)]
        self.assert_as_peer(("profile", "sparks"), self.file(log_of(steps + [(0, "spark")])), 0)

    def test_real_log_without_its_first_creation(self):
        log = contents(recorded("healthy-fold.eventlog"))
        lines = self.run_program("ghc-events", "inc", recorded("healthy-fold.eventlog")).stdout
        line = next(each for each in lines.splitlines() if b"creating thread 1" in each)
        creation = event(0, int(line.split(b":")[0]), "I", 1)
        path = self.file(log.replace(creation, struct.pack(">H", 3) + creation[2:]))
        self.assert_as_peer(("validate", "threads"), path, code=1)
        self.assert_as_peer(("validate", "threadpool"), path, code=1)


@needs_peer
class SoundLogsThatThePeerRejects(MachineCase):
    def test_finished_thread_is_woken(self):
        steps = START + [(0, "run", 1), stop(0, 1, FINISHED), (0, "wake", 1, 0)]
        self.assert_forgiven(["threads"], log_of(steps))
        self.evscope("validate", "threads", self.file(log_of(steps + [(0, "run", 1)])), code=1)

    def test_joined_mid_run(self):
        steps = [stop(0, 4), (NO_CAP, "move_task", 7, 0, 1), (NO_CAP, "end_task", 7)]
        steps += [(1, "wake", 5, 1), (1, "run", 5), (1, "create", 8), (1, "migrate", 6, 0)]
        steps += [stop(1, 5, FINISHED)]
        self.assert_forgiven(MACHINES[:5], log_of(steps))
        repeated = [(NO_CAP, "create_cap", 0), (NO_CAP, "start_up", 0, 2)]
        self.assert_forgiven(["tasks"], log_of(repeated + steps[1:3]))
        for machine, fault in [
            ("threads", (0, "run", 9)),  # younger than a thread whose creation is there
            ("threads", (0, "run", 5)),
            ("threadrun", stop(0, 3)),
            ("threadpool", stop(0, 5, FINISHED)),
            ("tasks", (NO_CAP, "end_task", 7)),
        ]:
            with self.subTest(fault):
                self.evscope("validate", machine, self.file(log_of(steps + [fault])), code=1)

    def test_cut_log_lacks_a_block(self):
        steps = START + [(0, "run", 1), (1, "run", 2), stop(1, 2, FINISHED), (1, "run", 1)]
        self.assert_forgiven(MACHINES[:3], log_of(steps, end=b""))
        self.assert_as_peer(("validate", "threads"), self.file(log_of(steps)), code=1)
        for fault in ([(1, "run", 3)], [stop(1, 1), (1, "run", 2)], [stop(0, 1)]):
            with self.subTest(fault):
                path = self.file(log_of(steps + fault, end=b""))
                self.evscope("validate", "threads", path, code=1)

    @needs_public
    def test_mercury_and_a_real_cut(self):
        for name in ("mandelbrot-mmc-2011-06-14", "testlog-part"):
            data = contents(PUBLIC / "ghc-events" / f"{name}.eventlog")
            self.assert_forgiven(["threads", "threadpool"], data)

    def test_spark_thread_stops_before_its_first_spark(self):
        steps = START + [(0, "spark_thread", 1), (0, "run", 1), stop(0, 1), (0, "run", 1)]
        self.assert_forgiven(["sparks"], log_of(steps + [(0, "spark")]))
        state = self.output("validate", "sparks", self.file(log_of(steps + [(0, "spark")])))
        self.assertIn(b"(1,SparkThreadRunning 0)", state)

    def test_equal_times_sort_a_run_before_its_stop(self):
        steps = START + [(1, "run", 1), (1, "create", 2), stop(1, 1), (0, "run", 1), stop(0, 1)]
        self.assert_forgiven(["threads", "threadrun"], log_of(steps, END, [1, 2, 3, 5, 5, 5, 5]))
        early = self.file(log_of(steps, END, [1, 2, 3, 5, 5, 4, 5]))
        self.assert_as_peer(("validate", "threads"), early, code=1)


class Verdicts(Case):
    def test_every_recorded_log_is_valid(self):
        for name in sound_logs() + ["killed", "ghc96-time-and-heap"]:
            with self.subTest(name):
                self.evscope("validate", "threads", recorded(name + ".eventlog"))

    def test_concatenated_logs_are_judged_apart(self):
        log = contents(recorded("healthy-par.eventlog"))
        once = self.output("validate", "threads", "-", stdin=log)
        self.assertEqual(self.output("validate", "threads", "-", stdin=log * 2), once)

    def test_events_lost_to_damage_are_not_faults(self):
        log = log_of(START + [(0, "run", 1), stop(0, 1)] * 20)
        lost = event(2, 1130, "IHI", 1, YIELD, 77)
        self.assertIn(lost, log)
        done = self.evscope("validate", "threads", self.file(log.replace(lost, bytes(len(lost)))))
        self.assertIn(b"warning", done.stderr)

    def test_nothing_to_check_names_the_flags(self):
        done = self.evscope("validate", "sparks", recorded("healthy-fold.eventlog"))
        self.assertIn(b"+RTS -lsf", done.stderr)

    def test_unknown_machine(self):
        for command in (("validate", "caps"), ("profile", "tasks")):
            done = self.evscope(*command, recorded("healthy-fold.eventlog"), code=2)
            self.assertIn(b"sparks", done.stderr)
