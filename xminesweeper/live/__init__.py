"""One visitor's game, their gestures and the script of their page. It knows no HTTP."""
