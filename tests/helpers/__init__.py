"""What the tests of more than one file use."""
