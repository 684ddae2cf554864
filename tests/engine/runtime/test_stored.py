from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pytest

from motifnest.engine.runtime import stored
from motifnest.engine.runtime.codec import encode
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.settings import Settings, setting
from motifnest.engine.runtime.stored import FileFormat, Upgrades, dump, load


def renamed(fields):
    return {"percent": fields["share"] * 100}


def rescaled(fields):
    return {"permille": fields["percent"] * 10}


@dataclass(frozen=True)
class Inner:
    permille: float = 0.0

    UPGRADES: ClassVar[Upgrades] = {3: rescaled, 2: renamed}


@dataclass(frozen=True)
class Outer:
    one: Inner | None = None
    many: tuple[Inner, ...] = ()
    named: dict[str, list[Inner]] | None = None
    pair: tuple[str, Inner] | None = None
    values: np.ndarray | None = None


@dataclass(frozen=True, kw_only=True)
class Plan(Settings):
    method: str = setting("new", "Method", "", choices=("new",))


@pytest.fixture(autouse=True)
def third_version(monkeypatch):
    monkeypatch.setattr(stored, "VERSION", 3)


@pytest.mark.parametrize(("version", "inner"), [(1, {"share": 0.5}), (2, {"percent": 50}), (3, {"permille": 500})])
def test_each_version_takes_the_steps_after_it_wherever_the_class_is_nested(version, inner):
    fields = {"one": inner, "many": [inner] * 2, "named": {"a": [inner]}, "pair": ["b", inner], "values": np.arange(3)}
    value = load(encode(fields if version == 1 else [version, fields]), Outer)
    half = Inner(500)
    assert replace(value, values=None) == Outer(half, (half, half), {"a": [half]}, ("b", half))
    assert value.values.tolist() == [0, 1, 2]


def test_a_file_of_an_earlier_version_is_upgraded(monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(stored, "VERSION", 1)
        content = FileFormat("test").pack({"share": 0.25})
    assert FileFormat("test").unpack(content, Inner) == Inner(250)


def test_a_field_that_no_step_accounts_for_is_named():
    with pytest.raises(InputError, match="no 'share' in a stored Inner"):
        load(dump({"many": [{"share": 0.5}]}), Outer)


def test_a_later_version_is_refused():
    with pytest.raises(InputError, match="newer release"):
        load(encode([4, {}]), Outer)


def test_a_retired_method_opens_but_does_not_run_again():
    settings = load(dump({"method": "old"}), Plan)
    assert settings.changed() == {"method": "old"}
    with pytest.raises(InputError, match="must be one of new"):
        replace(settings)
    with pytest.raises(InputError, match="must be text"):
        load(dump({"method": 3}), Plan)
