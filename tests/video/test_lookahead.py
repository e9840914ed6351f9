import pytest

from sabof_vot.video.lookahead import delay_items


@pytest.mark.parametrize("lookahead", [0, 3])
def test_source_runs_ahead_by_lookahead(lookahead):
    items = iter(range(10))
    assert next(delay_items(items, lookahead)) == 0
    assert next(items) == lookahead + 1


def test_error_is_raised_after_all_earlier_items():
    quotients = []
    with pytest.raises(ZeroDivisionError):
        quotients.extend(delay_items((6 // divisor for divisor in (1, 2, 3, 0, 6)), 2))
    assert quotients == [6, 3, 2]
