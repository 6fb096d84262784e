"""The XForms processor. Each module imports only those before it:

vocabulary, document, dice, datatypes, binds, model, binding, parts, widgets, selects, view,
events, processor, actions, session.
"""
