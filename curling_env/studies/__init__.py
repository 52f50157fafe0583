"""The project's own questions: on guards, on curl, and on the built-in players."""
