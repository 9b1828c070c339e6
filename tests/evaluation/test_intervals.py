import numpy as np
import pytest

from rasa_kbmem.evaluation.intervals import estimate
from rasa_kbmem.evaluation.tables import comparison_tables


def run_of(right, config="a", size=4, **more):
    counts = {"responses": [size] * len(right), "action_accuracy": list(right)}
    accuracy = sum(right) / size / len(right)
    return {
        "config": config,
        "training_stories": 1,
        "action_accuracy": accuracy,
        "per_dialogue": counts,
        **more,
    }


def test_an_interval_holds_the_true_share_about_95_times_in_100():
    random = np.random.default_rng(0)
    # A dialogue's replies go right or wrong together, which an interval over replies would miss.
    found = [estimate("action_accuracy", [run_of(4 * (random.random(80) < 0.7))]) for _ in range(400)]
    assert 0.92 < np.mean([abs(each.mean - 0.7) <= each.margin for each in found]) < 0.98


def test_a_small_test_with_no_mistake_is_not_sure():
    small, large = (estimate("action_accuracy", [run_of([4] * count)]) for count in (3, 300))
    assert small.margin > 0.1 > 0.01 > large.margin > 0


def test_times_get_students_interval_over_the_seeds():
    runs = [{"training_seconds": seconds} for seconds in (9.0, 10.0, 11.0)]
    assert estimate("training_seconds", runs) == pytest.approx((10.0, 2.484), abs=0.001)
    assert estimate("training_seconds", runs[:1]) == (9.0, None)


@pytest.mark.parametrize(("failed", "verdict"), [(1, "within the interval"), (15, "lower")])
def test_a_difference_is_judged_against_its_interval(failed, verdict):
    runs = [run_of([4] * 40), run_of([0] * failed + [4] * (40 - failed), "b")]
    (_, (title, cell)) = comparison_tables(runs)["Differences from a, on 1 stories"]
    assert (
        title == "Actions right, %" and cell.startswith(f"{-2.5 * failed:.2f} ±") and cell.endswith(verdict)
    )
