"""What a form's source says of its data, whatever the state of play: for `check` and `rules`."""
