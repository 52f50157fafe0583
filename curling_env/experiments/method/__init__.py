"""The method of intervention: kinds of shot, positions, paired play-outs and verdicts."""
