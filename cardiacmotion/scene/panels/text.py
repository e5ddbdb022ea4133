"""The panels' words."""

import re

from slicer.i18n import translate

INPUTS = {"labels": "an outline", "landmarks": "landmarks", "series": "Series…", "long-axis": "Long-axis views"}
"""What the panels call the command line's options that are not settings."""


def _(text: str) -> str:
    return str(translate("CardiacMotion", text))


def setting_title(name: str) -> str:
    words = {"ed": "end-diastolic", "es": "end-systolic", "ms": "(ms)", "m2": "(m²)", "reference": "outlined"}
    return " ".join(words.get(word, word) if "_" in name else word for word in name.split("_")).capitalize()


def in_panel_words(message: str) -> str:
    """One of the engine's messages, which name the command line's options."""

    def named(option: re.Match[str]) -> str:
        title = setting_title(option[2].replace("-", "_"))
        return INPUTS.get(option[2]) or (f"“{title}” switched off" if option[1] else f"“{title}”")

    text = re.sub(r"(?<![\w-])--(no-)?([a-z][a-z0-9-]*)", named, message.replace("'cardiacmotion series'", "Series…"))
    return text[:1].upper() + text[1:]
