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
