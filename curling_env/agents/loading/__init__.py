"""From a name, a file or a policy to an agent."""
