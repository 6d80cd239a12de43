import pytest

from eqsat.support.bisection import minimize_failing_set


@pytest.mark.parametrize("required", [[], [0], [99], [3, 50, 51], list(range(100))])
def test_exactly_the_required_candidates_remain(required):
    assert minimize_failing_set(range(100), set(required).issubset) == required


def test_of_two_sufficient_candidates_the_later_remains():
    assert minimize_failing_set(range(10), lambda kept: 2 in kept or 7 in kept) == [7]


@pytest.mark.parametrize(("unlikely", "max_calls"), [((), 21), (range(2, 1024), 4)])
def test_one_candidate_is_found_in_logarithmically_many_calls(unlikely, max_calls):
    calls = []

    def still_fails(kept):
        calls.append(kept)
        return 1 in kept

    assert minimize_failing_set(range(1024), still_fails, unlikely=unlikely) == [1]
    assert len(calls) <= max_calls


def test_an_unlikely_candidate_can_be_required():
    assert minimize_failing_set("abcd", lambda kept: "b" in kept, unlikely="ab") == ["b"]
