import random

import pytest

from billing.fares import LONGEST_RIDE, Bike, deposit, late_fee, ride_fare


@pytest.mark.parametrize(
    ("minutes", "cents"),
    [
        pytest.param(1, 115, id="shortest"),
        pytest.param(30, 550, id="commute"),
        pytest.param(LONGEST_RIDE, 21_700, id="whole-day"),
        pytest.param(30, 550, id="half-hour"),
    ],
)
def test_fare_grows_by_the_minute(minutes, cents):
    assert ride_fare(minutes) == cents


def test_ride_out_of_range():
    with pytest.raises(ValueError):
        ride_fare(0)


def test_ride_out_of_range():
    with pytest.raises(ValueError):
        ride_fare(LONGEST_RIDE + 1)


def test_city_bike_deposit():
    assert deposit(Bike.CITY) == 5_000


def test_electric_bikes_need_a_larger_deposit():
    assert deposit(Bike.ELECTRIC) > deposit(Bike.CITY)


def test_late_fee_is_capped():
    assert late_fee(random.randint(15, 200)) == 6_000


def test_an_early_return_has_no_late_fee():
    with pytest.raises(ValueError):
        late_fee(-5)


def test_formula_on_the_price_list():
    assert ride_fare(20) == eval("100 + 15 * 20")
