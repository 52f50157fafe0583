"""Showing results: intervals, tables, figures and pages."""
