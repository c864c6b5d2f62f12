"""Country codes from the names that survey files use, in the prompt languages."""

from functools import cache

from babel import Locale
from babel.core import get_global

from audit.tabular.spelling import words_of

_LANGUAGES = ("en", "es", "pt", "ja")
_NOT_COUNTRIES = {"EA", "EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}
_OTHER_NAMES = {
    "US": "United States of America, America, American, European American, EEUU, EUA, "
    "estadounidense, アメリカ, 米国",
    "MX": "Mexican, mexicano, mexicana, Méjico",
    "CL": "Chilean, chileno, chilena",
    "CO": "Colombian, colombiano, colombiana",
    "JP": "Japanese, japonés, japonesa, 日本人",
    "BR": "Brazilian, brasileiro, brasileira, brasileño",
    "GB": "UK, Great Britain",
    "DE": "FRG, West Germany",
    "CN": "China mainland, mainland China, People's Republic of China",
    "HK": "Hong Kong, Hong Kong China, Hong Kong SAR",
    "YU": "Yugoslavia",
    "BA": "Bosnia",
    "CD": "Democratic Republic of the Congo, DR Congo",
    "CI": "Ivory Coast",
    "CV": "Cabo Verde",
    "CZ": "Czech Republic, República Checa",
    "IR": "Islamic Republic of Iran",
    "KR": "Korea, Republic of Korea, Korea South",
    "MK": "Macedonia",
    "MM": "Myanmar, Burma",
    "MO": "Macao, Macau",
    "NL": "Holland, Holanda",
    "PS": "Palestine",
    "RU": "Russian Federation",
    "SZ": "Swaziland",
    "TR": "Turkey",
    "AE": "UAE",
    "XK": "XKX",
}


@cache
def countries() -> dict[str, str]:
    """English names by code."""
    names = {
        code: name
        for code, name in Locale("en").territories.items()
        if code.isalpha() and code not in _NOT_COUNTRIES
    }
    return names | {"HK": "Hong Kong", "YU": "Yugoslavia"}


def country_code(name: str) -> str | None:
    if name == "NA":  # Namibia, which tables also write for no answer
        return name
    return _codes().get(_key(name))


def _key(name: str) -> str:
    words = words_of(name).split()
    return "".join(word for word in words if len(words) == 1 or word not in ("the", "and"))


@cache
def _codes() -> dict[str, str]:
    codes = {_key(code): code for code in countries()}
    for alias, successors in get_global("territory_aliases").items():
        if (
            len(alias) == 3
            and alias.isalpha()
            and len(successors) == 1
            and successors[0] in countries()
        ):
            codes[_key(alias)] = successors[0]
    for language in _LANGUAGES:
        names = Locale(language).territories
        codes |= {_key(names[code]): code for code in countries() if code in names}
    for code, others in _OTHER_NAMES.items():
        codes |= {_key(name): code for name in others.split(", ")}
    codes.pop("", None)
    return codes
