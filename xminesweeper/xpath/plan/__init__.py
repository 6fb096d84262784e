"""From terms to a plan of scans, look-ups and memos. Start at `planner`."""
