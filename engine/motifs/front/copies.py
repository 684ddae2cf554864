"""Sequences of the searched ones' number and lengths that hold no motif, whose fronts show what chance gives."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from motifnest.engine.motifs.front.result import CONTROL, SHUFFLES
from motifnest.engine.motifs.sequences import Sequences
from motifnest.engine.motifs.shuffle import shuffled


@dataclass(frozen=True, eq=False)
class Copies:
    searched: Sequences
    control: Sequences | None

    @cached_property
    def _letters(self) -> np.ndarray:
        """The control's known letters, end to end."""
        codes = self.control.codes if self.control else self.searched.codes[:0]
        return codes[codes < self.searched.alphabet.size]

    @property
    def kind(self) -> str:
        """A control serves if it has the letters for one copy."""
        return CONTROL if len(self._letters) >= len(self.searched.codes) else SHUFFLES

    def draw(self, seed: int, number: int) -> Sequences:
        """Unknown letters stay in place, and identical sequences stay identical."""
        searched, seeds = self.searched, np.random.SeedSequence([seed, number])
        if self.kind == CONTROL:
            # Each sequence takes a segment of its own, and the letters to spare go between the segments.
            rng, spare = np.random.default_rng(seeds), len(self._letters) - len(searched.codes)
            skipped = np.sort(rng.integers(spare + 1, size=len(searched))).repeat(searched.lengths)
            copy = replace(searched, codes=self._letters[np.arange(len(skipped)) + skipped])
            copy = copy.without(searched.codes == searched.alphabet.size)
        else:
            copy = shuffled(searched, int(seeds.generate_state(1)[0]))
        return Sequences(searched.names, copy.take(searched.originals()).codes, searched.offsets, searched.alphabet)
