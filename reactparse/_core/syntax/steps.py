"""The keys of a JSON step, and other words that say what a value is for."""

# Keys in lower case, without spaces, hyphens or underscores. Within a role, earlier ones win.
STEP_KEYS = {
    "action": "action nextaction actionname",
    "tool": "tool toolname function functionname toolcall functioncall recipientname",
    "name": "name command call",  # these also occur in ordinary data
    "input": "actioninput toolinput arguments parameters args params input inputs kwargs "
    "toolarguments toolargs toolparameters toolparams actionargs actionparams functionargs "
    "actionvariables",
    "calls": "toolcalls actions calls tooluses functioncalls",
    "final": "finalanswer",
    "answer": "answer",
    "thought": "thought thoughts thoughtprocess reasoning thinking",
    "note": "id type callid toolcallid role observation actionoutput actionresult",
    "index": "index",  # a note in a list of tool calls, but an argument of a browser's action
}
# Values of "action" that only say that another key names the tool.
USE_A_TOOL = frozenset({"usetool", "usetools", "calltool", "toolcall", "tool", "functioncall"})
# Keys beside an input that only say why the model acts.
REASON_KEYS = frozenset({"reason", "rationale", "explanation", "justification", "purpose"})
# Where a finishing tool is given the answer.
ANSWER_KEYS = (
    *("answer", "final_answer", "response", "output", "result", "text", "content", "message"),
    "input",
)
# The last character of a step in JSON, in brackets, in tags or in a fence.
STEP_ENDS = "}])>`"
# What shows that JSON which cannot be read was meant as a step.
LIKE_A_STEP = (
    r"""(?i)(?<!\w)(?:action|tool|function)(?:[_ ]?(?:name|calls?|input))?["'”]?\s?(?:[:：]|=>)"""
    r"""|["'“](?:arguments|parameters|args|final_answer)["'”]\s?:"""
)

# The tools that may take code for a model's own interpreter.
INTERPRETERS = ("code_interpreter", "interpreter")
SHELL = "bash sh shell zsh console terminal"
# Each line is one language: the words of a fence for it, and the names of tools that run it.
LANGUAGE_NAMES = (
    "python py python3 ipython tool_code code_interpreter interpreter",
    SHELL,
    "javascript js node",
    "sql",
)
# A fence with one of these words holds a document, which may have fences of its own.
DOCUMENT_FENCES = frozenset({"markdown", "md", "text", "txt"})
# Any other word after a fence's opener could be the first of its body.
FENCE_LANGUAGES = DOCUMENT_FENCES.union(
    *map(str.split, LANGUAGE_NAMES),
    "c c# c++ clojure cmake cmd conf cpp cs csharp css csv cypher dart diff dockerfile elixir "
    "erlang fish go golang graphql groovy haskell hcl html http ini java jinja json json5 jsonc "
    "jsonl jsx julia kotlin latex log lua makefile matlab mermaid mysql nginx ocaml patch perl php "
    "plain plaintext postgresql powershell proto ps1 r rb regex rs rst ruby rust scala scss sparql "
    "sqlite svg swift terraform tex toml ts tsx typescript vue xml yaml yml zig".split(),
)


def fence_words(tool: str) -> list[str]:
    """The words of a fence that holds code for this tool, the usual one first."""
    parts = {tool.lower(), *tool.lower().replace("-", "_").split("_")}
    languages = (names for names in map(str.split, LANGUAGE_NAMES) if parts.intersection(names))
    return next(languages, [tool.lower()])


# An answer may well end in one of these elements of HTML, or in one whose name is shorter.
DOCUMENT_TAGS = frozenset(
    "abbr article aside audio blockquote body button center cite code del details div figure font "
    "footer form head header html iframe kbd label main mark math nav pre script section select "
    "small span strong style sub sup svg table template textarea title video".split()
)

# Under these keys, a tag's value of several lines is a file's text, even if that is JSON.
TEXT_KEYS = frozenset(
    {"content", "contents", "file_text", "text", "old_str", "new_str", "old_string", "new_string"}
)
