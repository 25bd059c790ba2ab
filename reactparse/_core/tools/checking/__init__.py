"""Preparing a JSON Schema, and finding where a value breaks it."""
