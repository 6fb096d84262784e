"""Random XPath 1.0 over random documents."""

AXES = (
    "child child child descendant descendant-or-self parent ancestor ancestor-or-self self "
    "following-sibling preceding-sibling following preceding"
).split()
NAMES = ["a", "a", "b", "c", "p:a"]
TEXTS = ["", "1", "2", "3", "x", " 2 ", "0.5", "a b"]
COMPARISONS = ["=", "=", "!=", "<", "<=", ">", ">="]
NAMESPACES = {"p": "urn:p"}


def document(rng, depth=0):
    name = rng.choice(NAMES)
    attributes = "".join(
        f' {n}="{rng.choice(TEXTS)}"' for n in ("k", "v", "p:k") if rng.random() < 0.4
    )
    content = rng.choice(TEXTS) if rng.random() < 0.6 else ""
    for _ in range(
        rng.choice([0, 0, 1, 2, 3]) if 0 < depth < 3 else 0 if depth else rng.choice([4, 30])
    ):
        content += rng.choice(["", "", "", "<!--n-->", "<?t d?>", "1"]) + document(rng, depth + 1)
    return f"<{name}{attributes}{'' if depth else ' xmlns:p=' + repr('urn:p')}>{content}</{name}>"


class Writer:
    """Numbers stay out of strings, where libxml2 departs from XPath 1.0."""

    def __init__(self, rng):
        self.rng = rng

    def pick(self, depth, simple, *compound):
        options = simple if depth <= 0 else [*simple[:1], *compound]
        text = self.rng.choice(options)
        for mark, write in {
            "N": self.number,
            "S": self.string,
            "B": self.boolean,
            "P": self.nodes,
        }.items():
            while f"<{mark}>" in text:
                text = text.replace(f"<{mark}>", write(depth - 1), 1)
        return text

    def step(self, depth):
        rng = self.rng
        test = rng.choice([*NAMES, *NAMES, "*", "*", "p:*", "node()", "text()", "comment()"])
        text = rng.choice([test, f"{rng.choice(AXES)}::{test}", f"{rng.choice(AXES)}::{test}"])
        while depth > 0 and rng.random() < 0.4:
            text += self.predicate(depth)
        return rng.choice([text] * 8 + ["..", "."])

    def predicate(self, depth):
        op = self.rng.choice(COMPARISONS)
        options = ["<B>", "<N>", "<P>", "1", "2", "last()", "last() - 1", f"position() {op} <N>"]
        options += [
            f"position() > 1 and position() {op} last() and <B>",
            "@k = <S>",
            "@v = /*/@k",
            "@k = /*/@v and @v = /*/@k + 1",
            "position() = /*/@k",
            "@k = ../*/@v",
        ]
        return "[" + self.pick(depth, ["1"], *options) + "]"

    def nodes(self, depth):
        rng = self.rng
        steps = [self.step(depth) for _ in range(rng.choice([1, 1, 2, 3]))]
        path = rng.choice(["", "", "", "//", "/*/"]) + rng.choice(["/", "/", "//"]).join(steps)
        if rng.random() < 0.25:
            path += rng.choice(["/@k", "/@v", "/@*", "/@p:k", "/@k/.."])
        if depth > 0 and rng.random() < 0.25:
            path = f"({path} | {self.nodes(depth - 1)})" + rng.choice(
                ["", self.predicate(depth), "/.."]
            )
        return path

    def number(self, depth):
        return self.pick(
            depth,
            ["1", "2", "0", "1.5", "3"],
            *("count(<P>)", "count(<P>)", "sum(<P>)", "number(<P>)", "string-length(<S>)", "-<N>"),
            *("(<N> + <N>)", "<N> - <N> * <N>", "<N> div <N>", "(<N> mod 2)", "number(<B>)"),
            *("floor(<N>)", "ceiling(<N>)", "round(<N>)"),
        )

    def string(self, depth):
        return self.pick(
            depth,
            ["'1'", "'x'", "''", "'2'", "'a b'"],
            *("string(<P>)", "string(<P>)", "concat(<S>, <P>)", "name(<P>)", "local-name(<P>)"),
            *(
                "namespace-uri(<P>)",
                "substring(<S>, <N>, <N>)",
                "substring(<S>, <N>)",
                "string(<B>)",
            ),
            *("substring-before(<S>, <S>)", "substring-after(<S>, <S>)", "normalize-space(<P>)"),
            "translate(<S>, <S>, <S>)",
        )

    def boolean(self, depth):
        left, right = (self.rng.choice(["<P>", "<P>", "<N>", "<S>", "(<B>)"]) for _ in "lr")
        comparison = f"{left} {self.rng.choice(COMPARISONS)} {right}"
        return self.pick(
            depth,
            ["true()", "false()", "@k = 1", ". = 'x'"],
            *(
                comparison,
                comparison,
                comparison,
                "not(<P>)",
                "boolean(<N>)",
                "(<B> or <B> and <B>)",
            ),
            *("contains(<S>, <S>)", "starts-with(<P>, <S>)"),
        )
