"""Every job, by name. Importing a declaration here is all that it takes to add one."""

# ruff: noqa: F401, I001
from motifnest.engine.jobs.declaration import Job

# In the order that --help lists them.
from motifnest.engine.jobs.motifs import MOTIFS
from motifnest.engine.jobs.sets import SETS
from motifnest.engine.jobs.front import FRONT
from motifnest.engine.jobs.scan import SCAN
from motifnest.engine.jobs.classify import CLASSIFY
from motifnest.engine.jobs.regress import REGRESS
from motifnest.engine.jobs.predict import PREDICT
from motifnest.engine.jobs.effects import EFFECTS
from motifnest.engine.jobs.benchmark import BENCHMARK

JOBS: dict[str, Job] = {job.name: job for job in list(globals().values()) if isinstance(job, Job)}
