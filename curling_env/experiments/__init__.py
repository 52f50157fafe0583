"""Experiments: one module a question, the machinery that runs them, and their report."""
