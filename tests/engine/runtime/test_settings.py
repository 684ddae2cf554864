from dataclasses import dataclass

import numpy as np
import pytest

from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class Some(Settings):
    rate: float = setting(0.5, "Rate", "", between=(0, 1))
    way: str = setting("a", "Way", "", choices="ab")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"rate": 2}, "Rate must be from 0 to 1"),
        ({"rate": float("nan")}, "Rate must be from 0 to 1"),
        ({"way": "c"}, "one of a, b"),
        ({"seed": 1.5}, "whole number"),
    ],
)
def test_a_bad_value_is_named(values, message):
    with pytest.raises(InputError, match=message):
        Some(**values)


def test_equal_values_of_other_types_make_the_same_settings():
    changed = Some(rate=1, seed=np.int64(3)).changed()
    assert changed == {"seed": 3, "rate": 1.0}
    assert [type(value) for value in changed.values()] == [int, float]
