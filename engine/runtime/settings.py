"""A job's settings, declared once for the page, the command and the cache key."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Self, TypeVar

from motifnest.engine.runtime.errors import InputError

Value = TypeVar("Value", bool, int, float, str)


@dataclass(frozen=True)
class Option:
    """What a form or a command needs to know of one setting."""

    default: Any
    label: str
    help: str
    low: float | None
    high: float | None
    choices: tuple[str, ...]
    expert: bool
    methods: tuple[str, ...]
    zero: str  # what 0 stands for, if it is no count: a form shows this in its place

    def check(self, value: Any) -> Any:
        """The value as `typed` gives it, if this release allows it."""
        if self.choices and value not in self.choices:
            raise InputError(f"{self.label} must be one of {', '.join(self.choices)}, not {value!r}.")
        value = self.typed(value)
        if self.low is not None and not self.low <= value <= self.high:
            raise InputError(f"{self.label} must be from {self.low} to {self.high}, not {value}.")
        return value

    def typed(self, value: Any) -> Any:
        """The value as a plain Python value of this setting's type."""
        kind = type(self.default)
        accepted: Any = {int: Integral, float: Real}.get(kind, kind)
        if not isinstance(value, accepted):
            wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[kind]
            raise InputError(f"{self.label} must be {wanted}, not {value!r}.")
        return kind(value)


def setting(
    default: Value,
    label: str,
    help: str,
    *,
    between: tuple[float, float] | None = None,
    choices: Iterable[str] = (),
    expert: bool = True,
    methods: Iterable[str] = (),
    zero: str = "",
) -> Value:
    """Declare a setting. Pages fold an expert setting away, and show it only for its `methods`, if it names any."""
    low, high = between or (None, None)
    option = Option(default, label, help, low, high, tuple(choices), expert, tuple(methods), zero)
    return field(default=default, metadata={"option": option})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The base of each job's settings."""

    seed: int = setting(1, "Seed", "The same seed gives the same result.", between=(0, 2**31 - 1))

    def __post_init__(self) -> None:
        for name, option in self.options().items():
            object.__setattr__(self, name, option.check(getattr(self, name)))

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls)}

    @classmethod
    def restore(cls, values: Mapping[str, Any]) -> Self:
        """The settings of a stored run, which may name a retired method or lie outside today's ranges."""
        settings = object.__new__(cls)
        for name, option in cls.options().items():
            object.__setattr__(settings, name, option.typed(values.get(name, option.default)))
        return settings

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        return {name: getattr(self, name) for name, o in self.options().items() if getattr(self, name) != o.default}
