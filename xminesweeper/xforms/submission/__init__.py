"""Submission: data becomes a request, and a response becomes data. Nothing here opens anything."""
