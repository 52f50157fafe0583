"""Players: the protocol, names to agents, the computer, and scripted and learned players."""
