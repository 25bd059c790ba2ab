"""Holding a model to a parser's format and tools: GBNF and JSON Schema, for a server."""
