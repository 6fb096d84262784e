"""The view: a part for each control as it is written, and a widget for each as it is shown."""
