"""LiteRT's CompiledModel interface."""
