"""`algo: self_play`: a search player learns its value network from its own games."""
