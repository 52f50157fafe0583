"""Frames, text, GIFs, the window, and the sheet in matplotlib figures."""
