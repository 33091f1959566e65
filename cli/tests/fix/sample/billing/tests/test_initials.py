import string

from wallet import initials


def test_initials_of_one_word() -> None:
    """A single name."""
    name = 'Ada'
    assert initials(name) == 'A', 'one letter'


def test_initials_are_letters() -> None:
    assert initials('x') in string.ascii_letters


# Reported by a rider.
def test_initials_of_two_words() -> None:
    name = 'Ada Lovelace'
    assert initials(name) == 'AL', 'two letters'
