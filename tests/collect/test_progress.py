import pytest

from audit.collect.progress import Countdown


def test_the_time_left_holds_between_slow_steps_and_grows_once_a_step_is_overdue():
    seen = [(0, 0), (100, 0.1), (200, 0.2), (290, 0.2), (400, 0.2)]
    countdown = Countdown(clock=iter(time for time, _ in seen).__next__)
    left = [countdown.seconds_left(fraction) for _, fraction in seen]
    assert left[:2] == [None, None] and left[2:] == pytest.approx([800, 800, 1600])
