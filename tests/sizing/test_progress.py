import time

from fifofit.progress import Monitor, Step


def test_a_long_step_tells_its_count_and_the_time_left(monkeypatch):
    told, now = [], [0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    step = Step(Monitor(told.append), "search", "lowering depths", 40)
    now[0] = 6
    step.reach(10)

    assert [(each.done, each.total, each.detail) for each in told] == [
        (0, 40, "lowering depths"),
        (10, 40, "lowering depths, about 18 s left"),
    ]


def test_a_long_run_tells_its_cycles_and_the_time_left_while_that_can_be_guessed(monkeypatch):
    told, now = [], [0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monitor = Monitor(told.append)
    monitor.tell("prove", 1, 2)
    monitor.expect_run(4000)
    now[0] = 6
    for cycles in (1000, 2000, 5000):
        monitor.tell_run(cycles)
    monitor.tell("search")
    monitor.tell_run(1000)

    assert [(each.stage, each.detail) for each in told if each.detail] == [
        ("prove", "1,000 of about 4,000 cycles, about 18 s left"),
        ("prove", "2,000 of about 4,000 cycles, about 6 s left"),
        ("prove", "5,000 cycles into a long run"),
        ("search", "1,000 cycles into a long run"),
    ]
