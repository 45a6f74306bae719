"""The worker process in which `profdb rules run` applies Python rules."""
