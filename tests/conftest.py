import signal

from hypothesis import HealthCheck, settings

pytest_plugins = ["helpers.publishing", "helpers.browsing", "helpers.commands"]

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# A shell starts a background job with Ctrl-C ignored, and the tests of interrupts need it.
signal.signal(signal.SIGINT, signal.default_int_handler)
