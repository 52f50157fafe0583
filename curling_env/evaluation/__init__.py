"""Measuring players: matches, intervals, the benchmark, tournaments, tables and workers."""
