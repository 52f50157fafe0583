"""The method of intervention: arms, positions, paired play-outs and verdicts."""
