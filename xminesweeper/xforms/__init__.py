"""The XForms processor. Each folder imports only those before it: source, model, view, actions."""
