"""Plumbing that every package shares: errors, settings, files, compilation and random draws."""
