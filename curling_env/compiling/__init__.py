"""Keeping the first run short: large functions are compiled once each, and side by side."""
