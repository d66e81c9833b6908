"""What programs write in any human language. These expressions read the text as it was written, case included."""

import re


def _any_of(*options: str) -> list[re.Pattern[str]]:
    return [re.compile(option, re.MULTILINE) for option in options]


_TOOL_TAG = (
    r"(?:tool|function)[_ -]?(?:calls?|use|code|responses?|results?|outputs?|name)|tools?|functions?|invoke|parameter"
)
_THOUGHT_TAG = r"think(?:ing)?|thoughts?|reasoning(?:_scratchpad)?|scratch_?pad|reflection|analysis|inner_monologue"
_SNAKE_CASE = r"[a-z][a-z\d]{0,30}(?:_{1,2}[a-z\d]{1,30}){1,8}"

# Never part of an answer, whoever quotes it.
SENTINEL = _any_of(
    r"\b(?:NO_(?:REPLY|RESPONSE|ANSWER|MESSAGE|OUTPUT)|HEARTBEAT_OK|END_OF_(?:TURN|CONVERSATION|MESSAGE))\b(?!@)",
    r"(?i:[\[(<](?:empty|silent|silence|blank|no[ _-]?(?:reply|response|content|output))(?: response| message)?[\])>])"
    r"(?= {0,3}$)(?<![\w:] \(empty\))",
    r"\[(?:SILENT|DONE|END|EOS|SKIP|HAND_?OFF|ESCALATE|TRANSFER)\]|###[A-Z_-]{3,20}###|^MEDIA:\S",
    rf"\A\W{{0,4}}(?:(?i:no[_-]?reply|null|nil|undefined|nan)|NO REPLY|{_SNAKE_CASE})\W{{0,4}}\Z",
    r"\A\s{0,4}(?:None|True|False|true|false|\{ ?\}|\[ ?\]|\"\")\s{0,4}\Z",
    r"<[|｜][^<>\n]{1,40}[|｜]>|\[/?INST\]|<</?SYS>>|</s>|<(?:start|end)_of_turn>|<(?:eos|bos|pad|unk)>",
    r"\A\s{0,4}(?:### ?)?(?i:assistant|system):|^### ?(?:Instruction|Response|Human|Assistant):",
    r"【\d{1,3}[:†][^】\n]{0,60}】",
    r"\bassistant(?:final|analysis|commentary)",
)

THOUGHT = _any_of(rf"(?i:</?(?:\w{{1,12}}:)?(?:{_THOUGHT_TAG})>|\[/?(?:{_THOUGHT_TAG})\]|◁/?think▷|^```think)")

DATA = _any_of(
    r"""\{\s{0,40}\\?["'][\w$@. -]{1,40}\\?["'] ?(?::|=>)""",
    r"""\{\s{0,40}[a-z_]\w{0,40} ?[:=] ?(?:["'\[{]|(?:true|false|null)\b|[\w.]{1,30}(?:, ?\w{1,30} ?[:=]| ?\}))""",
    r""""[a-z_]\w{0,40}": ?(?:"[^"\n]{0,200}"|[\d.]{1,20}|true|false|null),\s{0,40}"[a-z_]\w{0,40}":""",
    r"""\A\s{0,4}\[\s{0,9}["'][^\n]{0,300}["']\s{0,9}\]\s{0,4}\Z""",
    rf"(?i:</?(?:\w{{1,12}}:)?(?:{_TOOL_TAG})(?:>|=| name=)|\[/?(?:tool|function)[_ ](?:call|use|result|request)s?\b)",
    rf"</{_SNAKE_CASE}>|<{_SNAKE_CASE} \w{{1,30}}=|</(?:response|answer|reply|output|result|message)>|<\?xml ",
    rf"""(?<![@#/.])\b{_SNAKE_CASE}(?:\((?!e?s\))| ?\{{| \w{{1,30}}=["'\d])""",
    r"""\b[A-Za-z][\w.]{1,60}\((?:[a-z_]\w{0,30} ?(?:=|: ?["'])|\{|"[^"\n]{0,80}"[,)]|\))""",
    r"\b(?:functions|default_api)\.[a-z]\w{0,30}_\w|\bto=functions\.|^```(?:json|tool\w{0,9}|function\w{0,9})",
    rf"^\W{{0,4}}(?i:action|tool|function|tool_call|tool_name|name): ?{_SNAKE_CASE} {{0,2}}$|^Action Input:",
    r"^(?:tool|function|action|name): ?\w{1,60}\n {0,4}(?:args|arguments|parameters|params|input):",
    r"(?i:\b(?:tool|function)_(?:calls?|use|result|name) ?[:=])",
    r"(?:^| )[a-z_]{2,30}=[^\s=&]{1,40},? [a-z_]{2,30}=\S",
    r"\w\\u00[a-f\d]{2}|[.!?:]\\n(?:\\n|[A-Z-])",
)

TRACE = _any_of(
    r"Traceback \(most recent call|File \"[^\"\n]{1,200}\", line \d|^goroutine \d{1,9} \[|^panic: |Exception in thread",
    r"\bat [\w.$<> ]{1,120} ?\([^()\n]{1,200}:\d{1,6}\)|\.(?:py|js|ts|rb|php|go|java)(?::\d{1,6}:| on line \d)",
    r"<!(?i:doctype) html|<html[ >]|\b[a-z]\w{1,30}\.(?:errors?|exceptions?|exc|lang)\.[A-Z]|SQLSTATE\[|\[Errno -?\d",
)

ERROR = _any_of(
    r"\b[A-Z][A-Za-z]{1,40}(?:Error|Exception)\b|\b(?:ReadTimeout|ConnectTimeout)\b|\b[A-Z]\w{1,30}::[A-Z]\w",
    r"\bE(?:CONN[A-Z]{4,8}|TIMEDOUT|NOTFOUND|NOENT|AI_AGAIN|HOSTUNREACH|PIPE|ACCES)\b|\bERR_[A-Z_]{4,40}",
    r"\b(?:RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED|INVALID_ARGUMENT|PERMISSION_DENIED|UNAUTHENTICATED)\b",
    r"\b(?:[a-z_]{2,30}_(?:error|exceeded|not_found)|insufficient_quota|invalid_api_key|content_filter)\b",
    r"(?i:\b(?:http(?:/[\d.]{1,3})?(?: error| status)?|status[ _]code|error code|api error)[ :=(]{1,3}[45]\d\d\b)",
    r"(?i:\b[45]\d\d[ :(-]{1,3}(?:bad (?:request|gateway)|unauthori[sz]ed|forbidden|not found|too many requests"
    r"|(?:internal )?(?:server|client) error|service (?:temporarily )?unavailable|gateway time-?out|unprocessable))",
    r"^[^\w\n]{0,6}(?:\d[\d:TZ., -]{7,26}\W{0,3})?(?:(?:ERROR|FATAL|CRITICAL|WARN|DEBUG)\]|(?:FATAL|DEBUG|ERROR):)",
)

PLACEHOLDER = _any_of(
    r"\{\{[^{}\n]{0,80}\}\}|\{%[^{}\n]{1,80}%\}|<%=?[^<>\n]{1,80}%>|\[\[\w[\w. ]{0,40}\]\]|\*\|[A-Z_]{2,30}\|\*",
    r"[$#]?\{(?: ?[A-Za-zÀ-ÿ_][\w.-]{0,40} ?(?::[\w.,%]{1,8})?|\d?)\}",
    r"(?<![\w%])(?<!\d )%(?:\(\w{1,30}\)|\d\$|\.\d)?[sdf](?![\w%])|%[A-Z_]{3,30}%|\$[A-Za-z]{2,20}_\w{2,30}",
    r"(?<=[ ,])\$(?:name|nome|nombre|client|cliente|user|date|data|price|valor)\b",
    r"[\[<][A-Za-z]{2,20}(?:_[A-Za-z]{1,20}){1,5}[\]>](?!\()|\b__[A-Z]{2,20}_[A-Z_]{2,30}__",
    r"(?<![\w=/@])(?:[A-Z]{2,20}_){0,3}(?:(?:NAME|NOME|NOMBRE)(?:_[A-Z]{2,20}){1,3}|[A-Z]{2,20}_(?:NAME|HERE|AQUI))\b",
    r"\[object \w{1,20}\]|\bInvalid Date\b|(?i:lorem ipsum)|<nil>|#(?:REF!|VALUE!|N/[AD]\b)",
    r"(?<![\w@.-])(?<!\ban )(?:undefined|null|NULL)(?![\w@-]| and void| or void)|\bNaN(?![A-Za-z]{2})",
    r"(?:(?<=[a-zà-ÿ$€#] )|(?<=[$€#])|(?<=[a-zà-ÿ], ))None\b(?! of\b| [A-Z])",
    # A mask that keeps some of its digits, as in XXXX-1234, hides a value and does not lack one.
    r"(?<![\w*.#/-])(?<![\dXx] )#?(?:XXX+|xxx+(?=[.-]x)|XX(?=[/:,h%])|xx(?=[/:,h]x))(?![Xx ./-]{0,24}\d)"
    r"(?![A-Za-gi-z])",
    r"[$€£] ?(?:[Xx]{1,6}|Y|_{2,9})(?![^\W_])|\b9[Xx]{4}-[Xx]{4}\b",
)

# "Fees: None" is English. In another language it is Python.
FOREIGN_NONE = re.compile(r"\bNone\b")
BRACKETED = re.compile(r"\[[^\[\]\n\d]{1,60}\](?![(\[:])|<[^<>\n@/=\d]{2,60}>|\{[^{}\n\d]{2,60}\}")
