"""From syntax to typed terms."""
