"""A Pareto front of motifs, with how the search reached it and what chance gives."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from motifnest.engine.motifs.consensus import core_word
from motifnest.engine.motifs.motif import Motif
from motifnest.engine.motifs.sequences import Sequences, Sites
from motifnest.engine.runtime.facts import Facts
from motifnest.engine.runtime.wording import counted

SHUFFLES, BACKGROUND, CONTROL = "shuffled sequences", "the sequences' background", "the control"
_ROWS = 12


@dataclass(frozen=True, eq=False)
class FrontInput(Sequences):
    """Sequences with any control, against which `find_front` then measures chance."""

    control: Sequences | None = None

    @classmethod
    def of(cls, sequences: Sequences, control: Sequences | None) -> "FrontInput":
        return cls(**_sequence_fields(sequences), control=control)

    @property
    def sequences(self) -> Sequences:
        """Without the control."""
        return Sequences(**_sequence_fields(self))


def _sequence_fields(sequences: Sequences) -> dict[str, Any]:
    return {field.name: getattr(sequences, field.name) for field in fields(Sequences)}


@dataclass(frozen=True, eq=False)
class Points:
    """Objective values, one array element per point."""

    width: np.ndarray  # int32
    support: np.ndarray  # int32
    similarity: np.ndarray  # float64

    def __len__(self) -> int:
        return len(self.width)


@dataclass(frozen=True, eq=False)
class History:
    """The front of all that had been evaluated, at the first population and each generation; a long run is thinned."""

    generation: np.ndarray  # int64
    evaluations: np.ndarray  # int64, summed over islands and pooled seeds
    hypervolume: np.ndarray  # float64


@dataclass(frozen=True, eq=False)
class Chance:
    """What the same search finds in copies that hold no motif, and how far each real point leads chance."""

    shuffles: int  # how many copies were searched
    points: Points  # the front of all the copies together
    lead: np.ndarray  # float64 for each point of the real front, in `unit`
    beaten: np.ndarray  # bool for each point of the real front
    null: str = SHUFFLES  # what the points were tested against: BACKGROUND or CONTROL, or else as in release 2.0
    copied: str = SHUFFLES  # what the copies are: SHUFFLES, or samples of the CONTROL
    explained_by: str = ""  # what accounts for the strongest point that falls, such as "interspersed repeats"

    @property
    def unit(self) -> str:
        return "matching letters" if self.null == SHUFFLES else "nats"


@dataclass(frozen=True, eq=False)
class Front:
    """The result of `find_front`: the non-dominated motifs, sorted by support and then width, both falling.

    `points` holds each motif's width, support (its number of sites, at most one per sequence) and similarity (the
    mean frequency of each column's commonest letter). `motif(point)` and `sites(point)` give the matrix and the sites
    of the point with that index. `chance` is None if the front was not compared with chance.
    """

    method: str
    sequences: Sequences  # what was searched: all of the input, or the sample that the notes describe
    input_count: int
    points: Points
    starts: np.ndarray  # int32[points, sequences] on the forward strand; -1 where a sequence has no site
    reverse: np.ndarray  # bool[points, sequences]
    hypervolume: float
    history: History
    chance: Chance | None
    notes: tuple[str, ...]
    input_mark: str = ""  # of all of the input, where `sequences` may be a sample

    def __len__(self) -> int:
        return len(self.points)

    def sites(self, point: int) -> Sites:
        """A point's sites, on `self.sequences`."""
        held = np.flatnonzero(self.starts[point] >= 0)
        return Sites.of(held, self.starts[point, held], self.points.width[point], self.reverse[point, held])

    def name(self, point: int) -> str:
        """No two points share a width and a support."""
        return f"w{self.points.width[point]}_s{self.points.support[point]}"

    def motif(self, point: int) -> Motif:
        """The letter counts of a point's sites."""
        motif = Motif.from_words(self.name(point), self.sequences.alphabet, self.sequences.words(self.sites(point)))
        return replace(motif, accession=f"{self.input_mark or self.sequences.mark}-{motif.name}")

    @cached_property
    def consensuses(self) -> list[str]:
        """The commonest letters of each point."""
        return [self.motif(point).consensus for point in range(len(self))]

    @property
    def beats_chance(self) -> np.ndarray:
        """For each point, whether it is significant against the control, or else the sequences' background."""
        return self.chance.beaten if self.chance else np.zeros(len(self), bool)

    @property
    def ranking(self) -> np.ndarray:
        """The points, most notable first: by their lead over chance, or else by the volume that each dominates."""
        if self.chance:
            return np.lexsort((-self.chance.lead, ~self.chance.beaten))
        return np.argsort(-self.points.width * self.points.support * self.points.similarity, kind="stable")

    def headline(self) -> str:
        searched = f"{len(self.sequences):,} sequences"
        if len(self.sequences) < self.input_count:
            searched = f"a random {len(self.sequences):,} of the {self.input_count:,} sequences"
        if not len(self):
            return f"The search found no motif with two sites in {searched}: try a smaller minimum width."
        found = f"The front of {searched} has {counted(len(self), 'point')} (hypervolume {self.hypervolume:.3f})"
        if not self.chance:
            return f"{found}; it was not compared with chance, and random sequences have a front too."
        if not (count := int(self.beats_chance.sum())):
            cause = f": what stands out is explained by {self.chance.explained_by}" * bool(self.chance.explained_by)
            return f"No point clearly beats {self.chance.null}{cause}. {found}."
        leader = core_word(self.motif(self.ranking[0]))
        return (
            f"The motif {leader} beats {self.chance.null}. {found}, of which {count:,} beat{'s' * (count == 1)} chance."
        )

    def row(self, point: int) -> dict[str, Any]:
        row = {
            "width": int(self.points.width[point]),
            "support": int(self.points.support[point]),
            "similarity": float(self.points.similarity[point]),
            "consensus": self.motif(point).consensus,
        }
        if self.chance:
            row |= {"lead": round(float(self.chance.lead[point]), 2), "beats_chance": bool(self.chance.beaten[point])}
        return row

    def rows(self) -> list[dict[str, Any]]:
        return [self.row(point) for point in self.ranking[:_ROWS]]

    def facts(self) -> Facts:
        return Facts({"hypervolume": self.hypervolume})

    def as_json(self) -> dict[str, Any]:
        names, regions = self.sequences.names, self.sequences.regions
        return {
            "method": self.method,
            "hypervolume": self.hypervolume,
            "evaluations": int(self.history.evaluations[-1]),
            "sequences": self.input_count,
            "searched": list(names),
            "compared_with": self.chance.null if self.chance else None,
            "notes": list(self.notes),
            "front": [
                self.row(point) | {"sites": self.sites(point).as_json(names, regions)} for point in range(len(self))
            ],
        }
