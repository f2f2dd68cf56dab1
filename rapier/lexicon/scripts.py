"""Which characters join into words."""

import unicodedata

# These scripts put no spaces between words, so each character is a token.
_SPACELESS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "IDEOGRAPHIC")


def is_letter(character: str) -> bool:
    """Tell whether a character that is no digit makes one token with the letters beside it."""
    return character.isalnum() and not unicodedata.name(character, "").startswith(_SPACELESS)
