"""The parts of XPath 3.1 and XForms 2.0 that expressions lack, so that an error can name them."""

from __future__ import annotations

import re

# Each pattern is tried on the text around a syntax error, in which ⌖ marks the place.
_SYNTAX = {
    r"\bmap\s*⌖\{": "maps are",
    r"\barray\s*⌖\{|⌖\[": "arrays are",
    r"⌖\?": "look-ups in maps and arrays are",
    r"⌖#\d|(\$[\w.:-]+|[)}])\s*⌖\(|=>\s*⌖[$(]": "function values are",
    r"⌖instance\s+of\b": "'instance of' is",
    r"⌖cast\s+as\b": "'cast as' is",
    r"⌖treat\s+as\b": "'treat as' is",
    r"\bQ⌖\{": "names written as Q{…} are",
    r"\*⌖:\w": "names written as *:name are",
    r"(::|@)\s*⌖?(element|attribute|document-node|namespace-node)⌖?\(": "this kind test is",
}
_KIND_TESTS = "element attribute document-node namespace-node schema-element schema-attribute"
_FUNCTIONS = """
    adjust-date-to-timezone adjust-time-to-timezone analyze-string apply
    available-environment-variables base-uri codepoint-equal collation-key collection current-time
    dateTime default-collation default-language doc doc-available document-uri element-with-id
    environment-variable error escape-html-uri exactly-one for-each-pair format-date
    format-dateTime format-integer format-time function-arity function-lookup function-name
    generate-id has-children idref implicit-timezone in-scope-prefixes innermost iri-to-uri json-doc
    json-to-xml load-xquery-module namespace-uri-for-prefix nilled node-name one-or-more outermost
    parse-ietf-date parse-json parse-xml parse-xml-fragment path QName random-number-generator
    resolve-QName resolve-uri root static-base-uri trace transform unordered unparsed-text-available
    uri-collection xml-to-json zero-or-one
"""
_PARTS = r"[a-z-]+-from-(date|dateTime|time|duration|QName)"
_OF_XFORMS = """eval(-in-context)?|location-(uri|param)|seconds-from-epoch
    |uri-(scheme(-specific-part)?|authority|user-info|host|port|path|query|fragment)
    |uri-param-(names|values)|relevant|readonly|required"""


def _left_out(subject: str) -> str:
    return f"{subject} XPath 3.1, but not supported"


def syntax_message(text: str, at: int) -> str | None:
    """What to say of a syntax error at offset `at`, if it is at something left out."""
    marked = f"{text[max(at - 100, 0) : at].replace('⌖', ' ')}⌖{text[at : at + 40]}"
    return next((_left_out(s) for found, s in _SYNTAX.items() if re.search(found, marked)), None)


def function_message(name: str) -> str | None:
    """The same for a function, named with its usual prefix."""
    prefix = name.rpartition(":")[0]
    if prefix in ("map", "array"):
        return _left_out(f"{prefix}s are")
    if prefix == "xs":
        return _left_out(f"date and schema types, such as {name}, are")
    if name in _KIND_TESTS.split():
        return _left_out(f"the kind test {name}() is")
    if name in _FUNCTIONS.split() or re.fullmatch(_PARTS, name):
        return _left_out(f"the function {name}() is")
    if re.fullmatch(_OF_XFORMS, name, re.VERBOSE):
        return f"the function {name}() is XForms 2.0, but not supported"
    return None


FUNCTION_VALUE = (
    _left_out("function values are")
    + "; one can only be the last argument of sort, filter, for-each, fold-left or fold-right"
)
