import string

import pytest

from wallet import initials


class TestMore:
    def test_letters(self) -> None:
        assert initials("x") in string.ascii_letters


@pytest.mark.parametrize("name", ("Bo", "Bo"))
def test_short(name):
    assert len(initials(name)) == 1
