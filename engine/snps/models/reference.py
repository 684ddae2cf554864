"""What a model keeps of its study's genotypes, to tell whether a new sample resembles them.

It is all averages over many samples: allele frequencies, how they vary with ancestry, and clusters of ancestry.
"""

from dataclasses import dataclass

import numpy as np

from motifnest.engine.snps.data.study import Markers

MAX_COMPONENTS, MAX_CLUSTERS = 10, 40


@dataclass(frozen=True, eq=False)
class Reference:
    """A sample's allele counts are `means + effects @ ancestry`, plus noise of the SNP's `variances`."""

    markers: Markers
    means: np.ndarray  # float32[snps]
    effects: np.ndarray  # float32[snps, components]
    variances: np.ndarray  # float32[snps]
    centres: np.ndarray  # float64[clusters, components]
    covariances: np.ndarray  # float64[clusters, components, components]
    max_distance: float  # from the nearest cluster, squared and in its standard deviations
    max_residual: float  # the mean squared noise, in units of the variances

    def is_sound(self) -> bool:
        """Whether the parts fit together, and are no larger than a run makes them."""
        snps, (clusters, components) = len(self.markers.ids), self.centres.shape
        return (
            self.means.shape == self.variances.shape == (snps,)
            and self.effects.shape == (snps, components)
            and self.covariances.shape == (clusters, components, components)
            and 0 < clusters <= MAX_CLUSTERS
            and components <= MAX_COMPONENTS
        )
