"""What every job stands on: kernels, threads, settings, errors and stored values."""
