from enum import Enum

UNLOCK_FEE = 100
LONGEST_RIDE = 24 * 60


class Bike(Enum):
    CITY = "city"
    ELECTRIC = "electric"
    CARGO = "cargo"


def ride_fare(minutes: int) -> int:
    if not 1 <= minutes <= LONGEST_RIDE:
        raise ValueError("a ride lasts from one minute to one day")
    return UNLOCK_FEE + 15 * minutes


def deposit(bike: Bike) -> int:
    return {Bike.CITY: 5_000, Bike.ELECTRIC: 15_000, Bike.CARGO: 25_000}[bike]


def late_fee(hours: int) -> int:
    if hours < 0:
        raise ValueError("the bike is not late")
    return min(hours * 400, 6_000)
