import string

from wallet import initials


def test_initials_short() -> None:
    """A single name."""
    name = 'Ada'
    assert initials(name) == 'A', 'one'


# Reported by a rider.
def test_initials_long() -> None:
    name = 'Ada King'
    assert initials(name) == 'AK', 'two'


def test_initials_are_letters() -> None:
    assert initials('x') in string.ascii_letters
