"""The commands, under the name of the package of `workflows` that they call."""
