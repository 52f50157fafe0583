"""`algo: distil`: a policy learns to throw as a search player would."""
