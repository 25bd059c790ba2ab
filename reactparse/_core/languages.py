"""The languages in which a model is spoken to: in hints, prompts and the agent's notes."""

from collections.abc import Mapping

TEXT_LANGUAGES = ("en", "zh", "ru")


def by_language(table: Mapping[str, tuple[str, str, str]]) -> dict[str, dict[str, str]]:
    """A table has a row for each text, and a column for each language.

    by_language({"yes": ("Yes", "是", "Да")})["ru"]["yes"] == "Да"
    """
    return {
        language: {key: row[column] for key, row in table.items()}
        for column, language in enumerate(TEXT_LANGUAGES)
    }
