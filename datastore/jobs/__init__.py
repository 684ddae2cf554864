"""Computing runs: requests, the queue, limits and clusters."""
