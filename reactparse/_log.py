"""The debug log. Importing `logging` is slow, and until someone has, nobody is listening."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logging import Logger

_DEBUG = 10
_logger: "Logger | None" = None


def debug_log() -> "Logger | None":
    """The logger `reactparse`, if it is set to DEBUG."""
    global _logger
    if _logger is None:
        if "logging" not in sys.modules:
            return None
        import logging

        _logger = logging.getLogger("reactparse")
    # Reading two levels first saves every clean reply a call.
    if (_logger.level or _logger.root.level) > _DEBUG:
        return None
    return _logger if _logger.isEnabledFor(_DEBUG) else None
