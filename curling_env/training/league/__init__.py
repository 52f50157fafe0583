"""What self-play and distillation share: play against a league, then learn from the games."""
