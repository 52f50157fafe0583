"""What a policy sees and throws, as functions of arrays: stone features, aims and the mirror."""
