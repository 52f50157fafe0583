"""Marking a class: every entry against the benchmark, and a review for each."""
