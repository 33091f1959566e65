import pytest
from loans import fine, renew, shelf


def test_renewal():
    days = renew(3, reason="exams")
    assert days == 21


def test_second_renewal():
    result = renew(3, reason='exams')
    assert result == 21


def test_no_weeks():
    with pytest.raises(ValueError):
        renew(-4, "exams")


@pytest.mark.parametrize("number, floor", [(310, 3), (520, 5), (310, 3)])
def test_shelf(number, floor):
    assert shelf(number) == floor


def test_on_time():
    assert fine(0) == 0


def test_on_time_at_a_high_rate():
    assert fine(0, rate=3) == 0


def test_hidden():
    assert fine(2) > 0


def test_hidden():
    assert fine(9) >= 180


# testaudit-ignore duplicate-test: the handbook quotes this one
def test_quoted():
    assert [shelf(700)] == [7]


def test_unquoted():
    assert [shelf(700)] == [7]
