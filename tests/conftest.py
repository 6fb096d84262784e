import os

from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# Multiplies the number of seeds in the property tests, for a long run.
ROUNDS = int(os.environ.get("ROUNDS", "1"))
