"""Incremental recalculation."""
