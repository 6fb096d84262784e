"""The names of the built-in datatypes of XML Schema and XForms, and their families."""

_INTEGERS = (
    "integer nonPositiveInteger negativeInteger long int short byte nonNegativeInteger "
    "unsignedLong unsignedInt unsignedShort unsignedByte positiveInteger"
).split()
_STRINGS = "normalizedString token language Name NCName IDREF IDREFS NMTOKEN NMTOKENS".split()
_TEMPORAL = "duration dateTime time date gYearMonth gYear gMonthDay gDay gMonth".split()
NUMERIC = ("decimal", "float", "double")
ORDERED = (*NUMERIC, *_TEMPORAL)
BINARY = ("base64Binary", "hexBinary")

# Each built-in type, and the one at the top of its family.
FAMILIES = {
    **{name: name for name in (*ORDERED, *BINARY, "string", "boolean", "anyURI", "QName", "ID")},
    **dict.fromkeys(_INTEGERS, "decimal"),
    **dict.fromkeys((*_STRINGS, "anyType", "anySimpleType"), "string"),
}
_ATOM = r"[A-Za-z0-9!#$%&amp;'*+\-/=?^_`{|}~]+"
# XForms' own types: a base, and the pattern that restricts it.
RESTRICTIONS = {
    "listItem": ("string", r"\S+"),
    "listItems": ("string", ""),
    "dayTimeDuration": ("duration", "[^YM]*(T.*)?"),
    "yearMonthDuration": ("duration", "[^DT]*"),
    "email": ("string", rf"({_ATOM}(\.{_ATOM})*@{_ATOM}(\.{_ATOM})*)?"),
    "card-number": ("string", "[0-9]*"),
}
XFORMS_FAMILIES = {
    **{
        name: family
        for name, family in FAMILIES.items()
        if not name.startswith("any") or name == "anyURI"
    },
    **{name: base for name, (base, _) in RESTRICTIONS.items()},
}
