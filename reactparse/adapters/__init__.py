"""Thin translations to other frameworks, one module each. None of them parses."""
