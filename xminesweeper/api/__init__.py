"""`Form` and its parts: the one door through which programs and the tools use a form."""
