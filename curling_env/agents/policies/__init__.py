"""A function or a model as an agent, under the wrappers that it was trained with."""
