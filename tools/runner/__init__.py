"""What tools/run.py does. Standard library only: it runs before anything is installed."""


class SetupError(RuntimeError):
    """Set-up cannot go on. The message says what to do."""
