"""Agents that are kept in files."""
