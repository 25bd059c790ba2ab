"""The links of the chain. Each is `(reply, mark) -> Reading | None`.

A link reads the decision that starts at the mark and leaves the scanner after it. It returns None
if there is no decision there, and raises Refusal if there is one that must not be used.
`brackets` and `shapes` are the call syntax and the JSON steps that several links share.
"""
