"""Why games are lost: what each throw cost, for an agent or in recorded games."""
