"""Search with the real physics, guided by a learned value."""
