"""From a plan to Python."""
