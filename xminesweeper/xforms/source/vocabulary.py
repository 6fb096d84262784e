"""The elements, attributes and events of the language."""

XFORMS = "http://www.w3.org/2002/xforms"
EVENTS = "http://www.w3.org/2001/xml-events"
SCHEMA = "http://www.w3.org/2001/XMLSchema"
SVG = "{http://www.w3.org/2000/svg}"  # as it begins a tag


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _table(common: str, **own: str) -> dict[str, frozenset[str]]:
    return {name: _words(f"{common} {attributes}") for name, attributes in own.items()}


_HOST = "id class style title hidden lang dir role name xmlns"
_HINTS = "appearance navindex accesskey tabindex inputmode"
_BINDING = "ref nodeset bind model context"
LISTENER = "event observer target phase propagate defaultAction"
REPEAT_ATTRIBUTES = [f"repeat-{name}" for name in (*_BINDING.split(), "startindex", "number")]
PROPERTIES = ("type", "calculate", "relevant", "readonly", "required", "constraint")

MODEL = _table(
    f"{_HOST} {_HINTS}",
    model="functions schema version",
    instance="src resource",
    bind="ref nodeset context p3ptype initial " + " ".join(PROPERTIES),
    function="signature override",
    result="value",
    var="value as",
)
ACTIONS = _table(
    f"{_HOST} {_HINTS} {LISTENER} if while iterate model context",
    action="",
    setvalue=f"{_BINDING} value",
    insert=f"{_BINDING} at position origin",
    delete=f"{_BINDING} at",
    setindex="repeat index",
    toggle="case",
    setfocus="control",
    show="dialog",
    hide="dialog",
    dispatch="targetid delay bubbles cancelable",
    rebuild="",
    recalculate="",
    revalidate="",
    refresh="",
    reset="",
    load=f"{_BINDING} resource show",
    send="submission",
    message=f"{_BINDING} level value src",
)
CONTROLS = _table(
    f"{_HOST} {_HINTS} {_BINDING} label hint help alert incremental",
    input="",
    secret="",
    textarea="",
    output="value mediatype",
    upload="mediatype",
    range="start end step",
    trigger="command",
    submit="submission",
    select="selection",
    select1="selection",
)
BUTTONS = ("trigger", "submit")
COMMANDS = ("undo", "redo")  # what a trigger can do in place of sending `DOMActivate`
FIELDS = set(CONTROLS) - {"output", *BUTTONS}
CONTAINERS = _table(
    f"{_HOST} {_HINTS} {_BINDING} label",
    group="hint help alert",
    dialog="hint help alert value",
    switch="caseref",
    case="selected value",
    repeat="startindex number",
)
TEXTS = _table(
    f"{_HOST} {_HINTS} {_BINDING} value src mediatype", label="", hint="", help="", alert=""
)
OTHERS = {
    **_table(
        f"{_HOST} {_HINTS} {_BINDING}",
        **dict.fromkeys(("item", "itemset"), "label value hint help alert"),
        choices="label",
        **dict.fromkeys(("copy", "filename"), ""),
        **dict.fromkeys(
            ("value", "mediatype", "control", "name", "targetid", "target", "delay", "resource"),
            "value",
        ),
    ),
    **_table(_HOST, property="value"),
    **_table(_HOST, form="version", extension=""),
    **_table(
        f"{_HOST} {_BINDING}",
        submission="resource action mode method validate relevant serialization version indent "
        "mediatype encoding omit-xml-declaration standalone cdata-section-elements replace "
        "instance targetref separator includenamespaceprefixes",
        method="value",
        header="value combine",
    ),
}
ATTRIBUTES = MODEL | ACTIONS | CONTROLS | CONTAINERS | TEXTS | OTHERS

# What XForms 2.0 has and this processor lacks. It would change what a form does, so it is an error.
UNSUPPORTED_ELEMENTS = _words("script retain renew return signal include param body")
_OF_A_BIND = " ".join([*PROPERTIES, "initial whitespace"])
_ORDER = "sort direction collation"
UNSUPPORTED_ATTRIBUTES = {
    **_table(_OF_A_BIND, **dict.fromkeys([*CONTROLS, *CONTAINERS, *TEXTS, "item", "choices"], "")),
    **_table(
        _OF_A_BIND,
        repeat=f"indexref {_ORDER}",
        itemset=_ORDER,
        dialog="level hide",
        group="collapse",
        upload="accept multiple",
    ),
    "model": _words("xpath-version"),
    "instance": _words("mediatype"),
    "bind": _words("whitespace label hint help alert"),
    "control": _words("resource src"),
    "property": _words("ref bind"),
    "submission": _words("nonrelevant response-mediatype"),
}

# The elements that mean something only inside certain others.
PARENTS = {
    "instance": _words("model form"),
    "bind": _words("model form bind"),
    "submission": _words("model form"),
    "function": _words("model form"),
    "result": _words("function"),
    "case": _words("switch toggle"),
    "copy": _words("itemset item"),
    **dict.fromkeys(("item", "itemset", "choices"), _words("select select1 choices")),
}
# The attributes of which an element needs at least one, or else a child of that name.
NEEDS = {
    "setvalue": "ref nodeset bind context iterate",
    "insert": "ref nodeset bind context",
    "delete": "ref nodeset bind context iterate",
    "setindex": "index",
    "toggle": "case",
    "setfocus": "control",
    "show": "dialog",
    "hide": "dialog",
    "var": "name",
    "function": "signature",
    "result": "value",
}
# For each action on the view, its attributes (or children) that hold an id, and of what.
TARGETS = {
    "toggle": {"case": "case"},
    "setfocus": {"control": "control"},
    "show": {"dialog": "dialog"},
    "hide": {"dialog": "dialog"},
    "setindex": {"repeat": "repeat"},
    "dispatch": {"targetid": "element", "target": "element"},
}

_RESPONSE = "resource-uri response-status-code response-headers response-reason-phrase"
OUTPUT_ERROR = "xforms-output-error"
NOTIFICATIONS = _words(
    "xforms-value-changed xforms-valid xforms-invalid xforms-enabled xforms-disabled "
    "xforms-required xforms-optional xforms-readonly xforms-readwrite xforms-in-range "
    f"xforms-out-of-range {OUTPUT_ERROR}"
)
MOUSE_EVENTS = ("mousedown", "mouseup", "mouseover", "dblclick")
# What event() can ask of the built-in events, besides "type".
EVENT_PROPERTIES = {
    "keydown": _words("key"),
    "DOMActivate": _words("detail"),
    **dict.fromkeys(MOUSE_EVENTS, _words("button buttons")),
    "xforms-insert": _words("inserted-nodes origin-nodes insert-location-node position"),
    "xforms-delete": _words("deleted-nodes delete-location"),
    "xforms-submit-serialize": _words("submission-body"),
    "xforms-submit-done": _words(_RESPONSE),
    "xforms-submit-error": _words(f"{_RESPONSE} error-type response-body"),
    "xforms-link-exception": _words("resource-uri"),
    "xforms-compute-exception": _words("error-message"),
    "xforms-version-exception": _words("error-information"),
}
UPDATES = ("xforms-rebuild", "xforms-recalculate", "xforms-revalidate", "xforms-refresh")
NOT_BUBBLING = _words("xforms-next xforms-previous xforms-focus")
DIALOG_OPEN, DIALOG_CLOSE = "xforms-dialog-open", "xforms-dialog-close"
CANCELABLE = NOT_BUBBLING | {
    DIALOG_OPEN,
    DIALOG_CLOSE,
    *UPDATES,
    *_words("xforms-reset xforms-help xforms-hint xforms-submit DOMActivate"),
}
PREDEFINED = (
    NOTIFICATIONS
    | CANCELABLE
    | _words(
        "xforms-model-construct xforms-model-construct-done xforms-ready xforms-model-destruct "
        "xforms-insert xforms-delete DOMFocusIn DOMFocusOut xforms-select xforms-deselect "
        "xforms-scroll-first xforms-scroll-last xforms-submit-serialize xforms-submit-done "
        "xforms-submit-error xforms-dialog-shown xforms-dialog-hidden xforms-binding-exception "
        "xforms-compute-exception xforms-version-exception xforms-link-exception"
    )
)
