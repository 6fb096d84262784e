"""The default transport for submissions: permissions, files and HTTP."""
