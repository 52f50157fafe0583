"""Rules, positions, scoring, turn order, hands, openings, encoding and game records."""
