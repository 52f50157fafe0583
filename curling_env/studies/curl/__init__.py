"""Do guards work because nothing curls? The same guard, on ice with more and more curl."""
