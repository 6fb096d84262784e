"""What happens in a step: events, actions, the updates that follow, and the transaction."""
