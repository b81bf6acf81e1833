"""Tells the Latin code pages apart by how names are spelt.

A roster is too little for statistics, which take Muñoz for Muńoz and Doğan for Doðan. But read
in the wrong code page, a list of names soon has a word that no one language could spell.
"""

import codecs
import re
from pathlib import Path

import chardet

from ..errors import InputError

_WESTERN = "cp1252"
_LATIN = (_WESTERN, "cp1250", "cp1254", "mac-roman")
# The letters that each language adds to ASCII's.
_ALPHABETS = (
    *("áéíñóúü", "àçèéíïòóúü", "áàâãçéêíóôõúü", "àâçéèêëîïôœùûüÿ", "àèéìòù", "äöüßé", "åäöéšž"),
    *("æøåé", "áæðéíóöøúýþ", "äöõüšž", "áäčďéěíľĺňóôŕřšťúůýž", "ąćęłńóśźż", "áéíóöőúüű"),
    *("čćđšž", "ăâîşţ", "âçğıîöşûü"),
)
# Between ASCII's separators and the punctuation that these code pages share.
_WORD = re.compile(rb"[^\0-@\[-`{-\x80\x82\x84-\x87\x91-\x97\xa0\xab\xbb]{3,}")
_NEVER_SPELT = re.compile("ń[aeiouáéíóú]|ñ[b-df-hj-np-tv-z]")


def _can_be_spelt(word: str) -> bool:
    if not word.isupper() and any(later.isupper() and not later.isascii() for later in word[1:]):
        return False
    letters = word.replace("İ", "i").lower()
    added = {letter for letter in letters if not letter.isascii()}
    return not _NEVER_SPELT.search(letters) and any(added <= set(one) for one in _ALPHABETS)


def settle_code_page(path: Path, data: bytes, guess: str) -> str:
    """The Latin code page in which `data` makes sense, or else `guess`. Refuses a close call."""
    if not codecs.lookup(guess).name.startswith(("cp125", "mac")):
        return guess
    words = [word for word in dict.fromkeys(_WORD.findall(data)) if not word.isascii()]
    readings: dict[tuple[str, ...], str] = {}
    for page in _LATIN:
        reading = tuple(word.decode(page, "replace") for word in words)
        if words and all(map(_can_be_spelt, reading)):
            readings.setdefault(reading, page)
    pages = list(readings.values())
    if len(pages) < 2:
        return pages[0] if pages else guess
    ranked = chardet.detect_all(data, ignore_threshold=True, include_encodings=pages)
    ahead = [one["encoding"] for one in ranked if one["confidence"] == ranked[0]["confidence"]]
    if [codecs.lookup(name or guess).name for name in ahead] == [_WESTERN]:
        return _WESTERN
    spellings = next(set(alike) for alike in zip(*readings, strict=True) if len(set(alike)) > 1)
    doubt = f"{path} is not Unicode, and could mean {' or '.join(sorted(spellings))}"
    raise InputError(f"{doubt}: save it as CSV UTF-8")
