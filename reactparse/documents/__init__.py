"""Tools with which an agent reads a text that is too long for its prompt."""

from ._document import Document
from ._groups import Group

__all__ = ["Document", "Group"]
