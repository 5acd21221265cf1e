import math

import numpy
import pytest
from hypothesis import given, strategies

from spacy_coherence.analysis.rating.scale import RatingScale, read_ratings

NAN = math.nan


@pytest.mark.parametrize(
    ("ratings", "values", "described"),
    [
        ([1, "3", 5.0, None], [1, 3, 5, NAN], "1 to 5, in steps of 1"),
        (["2,5", " 3 ", "4.0", "n/a"], [2.5, 3, 4, NAN], "2.5 to 4, in steps of 0.5"),
        ([1, 1.33, 2.67, NAN], [1, 1.33, 2.67, NAN], "1 to 2.67, in steps of 0.334"),
        (["40%", "100 %", "60%"], [40, 100, 60], "40 to 100, in steps of 20"),
        (["3/10", "7 / 10"], [3, 7], "3 to 7, in steps of 1"),
        (["−1", "+1", "0,125"], [-1, 1, 0.125], "-1 to 1, in steps of 0.125"),
        (
            [0, 1, 37, 100],
            [0, 1, 37, 100],
            "0 to 100, cut into 10 bands to measure agreement",
        ),
        (["A", "c", "F", ""], [4, 2, 0, NAN], "F < D < c < B < A"),
        (["E", "C"], [0, 2], "E < D < C"),
        (["B+", "A −", "C+", "b+"], [3, 4, 0, 3], "C+ < B- < B < B+ < A −"),
        (["A+", "A-"], [2, 0], "A- < A < A+"),
        (["C1", "A2"], [3, 0], "A2 < B1 < B2 < C1"),
        (["Good", "poor", "very_good"], [1, 0, 2], "poor < Good < very_good"),
        (["high", "low", "medium"], [2, 0, 1], "low < medium < high"),
        ([True, False], [1, 0], "False < True"),
    ],
)
def test_known_scales_are_recognised(ratings, values, described):
    scale, found = read_ratings(ratings)
    assert found.tolist() == pytest.approx(values, nan_ok=True)
    assert str(scale) == described


def test_an_order_gives_any_other_scale_and_overrules_a_known_one():
    scale, values = read_ratings(["GOLD", None, "bronze"], ["bronze", "silver", "gold"])
    assert values.tolist() == pytest.approx([2, NAN, 0], nan_ok=True)
    assert scale.grades == ["bronze", "silver", "gold"]
    assert read_ratings([1.0, "3"], [3, 2, 1])[1].tolist() == [2, 0]
    assert read_ratings(["A", "B"], ["A", "B"])[1].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("ratings", "order", "message"),
    [
        (["1,200", "900"], None, "'1,200' could be 1200 or 1.200"),
        (["1.2.3", "900"], None, "not a number"),
        (["3/5", "7/10"], None, "'3/5' and '7/10' may be on different scales"),
        ([3, 3, "absent"], None, "mix numbers such as '3' with 'absent'"),
        ([3, math.inf], None, "with 'inf'"),
        (["gold", "bronze"], None, "not known: 'bronze', 'gold'. List every grade"),
        (["fair", "average", "good"], None, "not known"),
        (["A", "good"], None, "not known"),
        (["b", "B", None], None, "Every rating is 'b'"),
        ([None, ""], None, "No text has a rating"),
        (["x", "z"], ["x", "y"], "'z' is not in the order x, y"),
        (["x", "y"], ["x", "y", "X"], "each once"),
        (["x", "y"], "xy", "two or more grades"),
    ],
)
def test_what_is_unclear_gets_a_message(ratings, order, message):
    with pytest.raises(ValueError, match=message):
        read_ratings(ratings, order)


def test_ratings_and_intervals_by_hand():
    numbers, grades = (
        RatingScale(1.0, 5.0, 0.5),
        RatingScale(0.0, 3.0, 1.0, list("DCBA")),
    )
    assert numbers.rating(4.5, 0.75)[:3] == (4.5, 3.75, 5)
    assert numbers.rating(-2.0, 0.75)[:3] == (1, 1, 1.75)
    assert grades.rating(1.6, 0.7)[:3] == ("B", "C", "B")
    assert grades.rating(1.6, 0.1)[:3] == ("B", "B", "B")
    assert grades.rating(9.0, 1.0)[:3] == ("A", "B", "A")
    assert numbers.steps(numpy.array([0, 1.2, 1.3, 7])).tolist() == [0, 0, 1, 8]
    bands = RatingScale(0.0, 100.0, None).steps(numpy.array([9.9, 10, 100]))
    assert bands.tolist() == [0, 1, 9]


@given(strategies.floats(-9, 9), strategies.floats(0, 9))
def test_an_interval_holds_its_rating_and_stays_on_the_scale(value, margin):
    rating = RatingScale(1.0, 5.0, 1.0).rating(value, margin)
    assert 1 <= rating.low <= rating.value <= rating.high <= 5
    rating = RatingScale(0.0, 3.0, 1.0, list("abcd")).rating(value, margin)
    assert rating.low <= rating.value <= rating.high
