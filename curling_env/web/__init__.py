"""The browser game: its server, its online rooms and its pages."""
