"""Web and e-mail addresses, which a tokeniser would cut up and a decoder would translate."""

import re

_ADDRESS = re.compile(
    r"""(?:https?://|www\.)[^\s<>"“”]*[\w/]  # to its last letter, so that a sentence keeps its punctuation
      | (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+""",
    re.VERBOSE,
)
# No model knows such a word, so the decoder copies it.
_PLACEHOLDER = re.compile(r"mtconnaddress(\d{1,9})x", re.IGNORECASE)


def hide_addresses(sentence: str) -> tuple[str, list[str]]:
    """The sentence with a placeholder for each address, and the addresses."""
    addresses: list[str] = []

    def placeholder(address: re.Match[str]) -> str:
        addresses.append(address[0])
        return f" mtconnaddress{len(addresses) - 1}x "

    return _ADDRESS.sub(placeholder, sentence), addresses


def restore_addresses(translation: str, addresses: list[str]) -> str:
    """The inverse of `hide_addresses`."""

    def address(placeholder: re.Match[str]) -> str:
        number = int(placeholder[1])
        return addresses[number] if number < len(addresses) else placeholder[0]

    return _PLACEHOLDER.sub(address, translation)
