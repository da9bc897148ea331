"""The layout editor's side in Python: what it shows of a script, and how it changes the text."""
