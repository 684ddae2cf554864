"""The job: one search for each set, wherever tasks are spread."""

from motifnest.engine.motifs.discovery.job import find_motifs
from motifnest.engine.motifs.discovery.result import Discovery, DiscoveryInput
from motifnest.engine.motifs.discovery.settings import DiscoverySettings
from motifnest.engine.motifs.sets.result import Sets, SetsInput
from motifnest.engine.runtime.blas import one_blas_thread
from motifnest.engine.runtime.errors import InputError
from motifnest.engine.runtime.executors import spread
from motifnest.engine.runtime.tasks import Progress, silent


@one_blas_thread()
def find_in_sets(data: SetsInput, settings: DiscoverySettings | None = None, progress: Progress = silent) -> Sets:
    """Find each set's significant motifs as `find_motifs` would, in parallel, and return them as `Sets`."""
    settings = settings or DiscoverySettings()
    # The largest start first, so that none is left to run alone at the end.
    order = sorted(range(len(data.sets)), key=lambda index: -len(data.sets[index].sequences.codes))
    found = spread(search_set, [(settings, (data.names[index], data.sets[index])) for index in order], progress)
    results = dict(zip(order, found, strict=True))
    return Sets(data.names, tuple(results[index] for index in range(len(order))), data.binned, data.notes)


def search_set(settings: DiscoverySettings, named: tuple[str, DiscoveryInput], progress: Progress) -> Discovery:
    try:
        return find_motifs(named[1], settings, progress)
    except InputError as error:
        raise InputError(f"{named[0]}: {error}") from error
