"""The release's number, where every package may import it."""

__version__ = "0.3.0"
