"""The XForms processor. Each module imports only those before it:

vocabulary, document, clock, dice, datatypes, binds, model, binding, selects, parts, widgets,
view, events, processor, actions, session.
"""
