"""Instance data: nodes, edits to them, and XML in and out."""
