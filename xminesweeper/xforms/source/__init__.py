"""A form as it is written: the vocabulary of XForms, and one document checked against it."""
