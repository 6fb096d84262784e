"""The renderings of a view."""
