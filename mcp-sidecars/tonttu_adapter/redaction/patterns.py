"""Finds secrets by their shape or by what stands before them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tonttu_adapter.redaction.commands import COMMAND_RULES
from tonttu_adapter.redaction.rule import ARGUMENT, QUOTED, Rule, is_no_word, outline_of, runs_in
from tonttu_adapter.redaction.words import (
    PASSWORD_ABROAD,
    Promise,
    is_error_code,
    is_harmless,
    looks_random,
    password_in_account,
    password_in_login,
    promise_of,
)

Span = tuple[int, int]

# A password may hold a quote. One that ends a string has a name after it, or more strings: the "@" is in one.
_CLOSING_QUOTE = (
    r"""(?<!\\)(?P<quote>\\{0,7}+["'])(?:[,;&]\w{1,40}+=|[}\]]{0,9}+,[{\[]{0,9}+(?P=quote)"""
    r"[^\s@]{0,256}+@(?:(?!(?P=quote))\\?.){0,256}+(?P=quote)(?!\w))"
)
_LIKE_A_PORT = (
    r"://[\w.@-]{0,128}+:"
    rf"(?P<secret>\d{{1,5}}(?=[/?,\"'\\])(?:(?!://|[?&]\w++=|{_CLOSING_QUOTE})[^\s@]){{0,256}}+)(?<![/=])@"
)

_RULES = (
    *COMMAND_RULES,
    Rule(
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?P<secret>(?:(?!-----)[\s\S])*+)",
        lambda body: len(body.strip()) > 15,
    ),
    # A password may itself hold "@" or "/", so the last "@" ends it. A port and a path are no password.
    Rule(
        ("://", ":\\/"),
        r":(?://|\\/\\/)[^\s:/\"'\[]{0,128}+:(?!\d{1,5}[/?,\"'\\])"
        rf"(?P<secret>(?:(?!://|{_CLOSING_QUOTE})\S){{1,256}})@(?=[\w\[/])",
    ),
    # With neither a port nor a host before it, a quote ends no address, unless a name and its string follow.
    Rule(
        ("@",),
        r""":(?://|\\/\\/)[^\s:/"'\[]{0,128}+:(?!\d{1,5}[/?,"'\\]|\$\{)"""
        r"""(?P<secret>(?:(?!://|["']:[{\[\\]{0,9}+["']|=\\?["'])[^\s@]){1,256}+)@[\w\[]""",
    ),
    # What starts like a port is a password after all, unless a web path or a query could hold that "@".
    Rule(("://",), rf"(?<!http)(?<!https)(?<!ws)(?<!wss){_LIKE_A_PORT}(?!sha256:)[\w\[]"),
    Rule(("://",), rf"{_LIKE_A_PORT}(?:[\w.-]{{1,128}}+:\d{{1,5}}\b|\d++(?:\.\d++){{3}})"),
    Rule(("://",), r"://[\w.@-]{0,128}+:(?P<secret>\d{1,5}[/?,][^\sA-Za-z@]{1,64}+)@\w"),
    # The same without a scheme, and Oracle's "user/password@".
    Rule(
        ("@",),
        r"(?<![^\s=\"'])(?!(?:mailto|sips?):)[\w.-]{1,64}+:"
        rf"(?P<secret>(?![\"'])(?:(?!{_CLOSING_QUOTE})[^\s/@:]){{1,128}}+)@"
        r"(?!sha256:)[\w.-]{1,128}+(?::\d{1,5}\b|/\w)",
    ),
    # A client that cuts such a password at its first "@" reports the rest as part of the host name.
    Rule(
        ("@",),
        r"(?i)(?:host ?name|ENOTFOUND|EAI_AGAIN|lookup|server on|resolve host:?) [\"']?"
        r"(?P<secret>[^\s\"']{1,128})@[\w.-]",
    ),
    Rule(("jdbc:oracle",), r"jdbc:oracle:\w++:\w++/(?P<secret>[^\s@]++)@"),
    # Subsonic's clients send the password with every request.
    Rule(("/rest/",), r"/rest/[\w.]++\?(?:[^\s&]{0,200}+&){0,12}?[pt]=(?P<secret>[^\s&\"']++)"),
    Rule(("://",), r"://(?P<secret>[\w.~%-]{20,}+)@"),
    Rule(("@tcp(", "@unix("), r"(?<![\w.-])[\w.-]{1,64}+:(?P<secret>\S{1,128}?)@(?:tcp|unix)\("),
    Rule(
        ("hook", "hc-ping", "/api/push/"),
        r"(?:/api/webhooks/\d++|hooks\.slack\.com/\w++|/webhookb2|/(?:web)?hooks?|hc-ping\.com|/api/push)"
        r"/(?P<secret>[\w@/-]{10,}+)",
        lambda path: not re.fullmatch(r"[a-z_/-]+|\d+/", path),
    ),
    # Apprise and Shoutrrr keep tokens where a URL has its host and path.
    Rule(
        ("://",), r"\b(?:discord|slack|tgram|pover|pbul|pushover|pushbullet|teams)://(?P<secret>[^\s\"',]++)"
    ),
    Rule(("gotify",), r"\bgotifys?://[^\s/]{1,256}+/(?P<secret>[^\s\"',?]++)"),
    Rule((":aa",), r"(?<!\d)\d{5,16}+(?::|%3[Aa])(?P<secret>AA[\w-]{30,}+)"),
    Rule((":",), r"(?:(?<=bot)|(?<![\w.:-]))\d{6,16}+:(?P<secret>[\w-]{35})(?![\w-])", run=35),
    Rule(("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*+)"),
    Rule(
        ("",),
        r"(?<![\w-])(?P<secret>(?:gh[pousr]_|github_pat_|glpat-|glsa_|xox[abeprs]-|sk-|hf_|"
        r"[sr]k_(?:live|test)_|npm_|pypi-|dckr_pat_|tskey-|ptr_|tk_|whsec_|AIza|hvs\.|SG\.|AGE-SECRET-KEY-|"
        r"(?i:tonttu_(?:key|session|login|pair|guest|join)_))"
        r"[\w.+/=-]{16,}+|A[KS]IA[A-Z0-9]{16}\b)",
        lambda token: not re.fullmatch(r"[a-z_./-]+\d?", token),
        run=19,
    ),
    Rule(
        ("$", "{sha}"),
        r"(?P<secret>(?:\$\$?(?:2[abxy]|apr1|argon2(?:id|i|d)|pbkdf2[\w-]{0,10}|scrypt|[156y])\$|\{SHA\})"
        r"[\w$./+=]{12,}+(?:,[tp]=[\w$./+=]++)*+|\$\$?argon2(?:id|i|d)\$[\w$./+=,]++)",
    ),
    Rule(
        ("authorization",),
        r"(?i)authorization\\?[\"']?[ \t]?[:=][ \t\[\\\"']{0,5}+"
        r"(?:bearer|basic|token|bot|apikey|digest)[ \t]++(?P<secret>[^\s\"'\\]++)",
    ),
    Rule(("bearer ",), r"(?i)\bbearer (?P<secret>[\w.~+/=-]{8,}+)", is_no_word),
    Rule(("cookie:",), r"(?i)\bcookie: ?(?P<secret>[\w.-]{1,64}+=[^\n\"']*+)"),
    Rule(("password", "identified"), r"(?i)\b(?:password|identified by) (?P<secret>'[^'\n]*+)"),
    Rule(
        ("pass", "pw", "token", "secret", "key"),
        r"(?i)\b(?:password|passphrase|pass|pwd?|token|secret|api key)(?: for(?: [^\s:]{1,40}+){1,3}?)?"
        rf"(?: is provided[a-z ]{{0,30}}(?=:)| is|['’]s| was| (?:set |changed )?to):? {ARGUMENT}",
        lambda value: len(value) > 5 and is_no_word(value),
    ),
    Rule(
        ("password ", "token ", "secret ", "auth "),
        r"(?:(?i:\b(?:password|token|secret)(?: for [^\n:]{1,40}+:)?)|\bAUTH) (?P<secret>[^\s\"'-]\S*+)",
        lambda value: bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[\w!@#$%^&*+]{7,200}", value)),
    ),
    Rule(
        ("password for ",),
        r"(?i)\b(?:generated|temporary|initial|new|default|admin) password for "
        r"[^\n:]{1,60}+: (?P<secret>\S++)",
        is_no_word,
    ),
    Rule(
        ("log",),
        r"(?i)\blog(?:ged|ging)? ?in (?:with|as|is) [\w.@-]{1,64}+[:/](?P<secret>[^\s/]\S*+)",
        lambda value: is_no_word(value) and not value.isdigit(),
    ),
    Rule((" key",), r"(?i)\b(?:wi-?fi|wlan|wpa\d?) key ?[:=] ?(?P<secret>\S{8,}+)"),
    Rule(("%3d",), r"(?i)(?:password|token|secret|api_?key)%3D(?P<secret>(?:(?!%26)[^\s&\"'])++)"),
    Rule(
        ('"value"',),
        r'(?i)(?:password|token|secret|_key)", ?"value": ?"(?P<secret>(?:\\.|[^"\\\n])++)',
    ),
    Rule(("=",), r"(?<![\w+/])(?P<secret>[A-Za-z0-9+/]{40,}+==?)(?!\w)", looks_random, run=40),
    Rule(("<",), r"(?i)<(?:\w{0,20}(?:password|secret|token|apikey))>(?P<secret>[^<\n]++)"),
    Rule(("",), r"(?<![\w+-])(?P<secret>[\w+-]{32,}+={0,2})", looks_random, run=32),
)
_RULES_BY_CUE = [(outline_of(cue).decode(), rule) for rule in _RULES for cue in rule.cues]
_LONGEST_REMEMBERED = 1000

_ASSIGNMENT = re.compile(
    r"(?<![\w.-])(?P<name>[\w.-]{2,100}+)(?P<closer>(?:\\?[\"'])?\]?)"
    r"(?P<sign>[ \t]{0,40}+(?:=>|=(?!=)|:(?!//|:))[ \t]{0,40}+|[ \t]++(?=[^\s-]))(?:\[(?=[\"']))?"
)
# A bare value ends at a space, or where the next pair of a query or connection string begins.
_VALUE = re.compile(rf"{QUOTED}|(?:(?![&;,][\w .-]{{1,40}}=|[\"'],|,\")\S)++")
_NEXT_SETTING = re.compile(r"[\w.-]{1,100}+=")
_FAILED_STEP = re.compile(r"(?i)\b(?:invalid|(?:verify|check|read|hash|get)(?:t?ing)?) $")
_NEXT_ERROR = re.compile(r"(?:open|read|stat) /|dial (?:tcp|udp|unix)|EOF\b|(?:[A-Z][a-z]++){2,}+: \w")
_AUTH_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|bot|apikey|digest)(?: |$)")
_CUE = re.compile(
    r"pass|pw|psw|psk|secret|token|key|auth|cred|salt|pepper|cookie|jwt|sig|pin|sid|se[se]|claim|"
    rf"mnemonic|totp|community|code|{PASSWORD_ABROAD}"
)
_ACCOUNT = re.compile(r"(?i)(?<![\w.-])(?P<name>[\w.-]{4,100}+)=[\"']?(?P<value>[^\s\"']{1,500}+)")
_ACCOUNT_CUE = re.compile(r"(?:login|users?|account|admin)s?=")
_NAMES_A_SETTING = re.compile(r"[A-Z]++(?:_[A-Z]++)++[.,]?")


class _Cued(NamedTuple):
    """What is worth looking for in a text."""

    rules: set[Rule]
    assignments: bool
    accounts: bool


def _cued_by(outline: bytes) -> _Cued:
    lowered, runs = outline.decode().lower(), runs_in(outline)
    rules = {rule for cue, rule in _RULES_BY_CUE if cue in lowered and b"x" * rule.run in runs}
    return _Cued(rules, bool(_CUE.search(lowered)), bool(_ACCOUNT_CUE.search(lowered)))


_cued_by_line = lru_cache(maxsize=1024)(_cued_by)


def find_secrets(text: str) -> Iterator[Span]:
    # Most lines of a log differ from an earlier one only in their digits, and so have the same cues.
    outline = outline_of(text)
    cued = _cued_by_line(outline) if len(outline) <= _LONGEST_REMEMBERED else _cued_by(outline)
    for rule in cued.rules:
        for match in rule.regex.finditer(text):
            start, end = _unquoted(text, match.span("secret"))
            if rule.accepts(text[start:end]):
                yield start, end
    if cued.assignments:
        yield from _assigned_secrets(text)
    if cued.accounts:
        for match in _ACCOUNT.finditer(text):
            if span := password_in_account(match["name"], match["value"]):
                yield match.start("value") + span[0], match.start("value") + span[1]


def _assigned_secrets(text: str) -> Iterator[Span]:
    """Values in `name=value`, `name: value` and `--name value`, where the name promises a secret."""
    covered = 0
    for match in _ASSIGNMENT.finditer(text):
        if promise_of(match["name"]) is Promise.NOTHING or match.end() < covered or not _assigns(match):
            continue
        if value := _VALUE.match(text, match.end()):
            start, end = _unquoted(text, value.span())
            if len(value[0]) > 200 or _is_credential(match, text[start:end], quoted=start > value.start()):
                covered = end
                yield start, end


def _assigns(match: re.Match[str]) -> bool:
    name, sign = match["name"], match["sign"]
    if sign.isspace() and not name.startswith("-"):
        return False
    # "open /run/secrets/db_password: no such file" names a file, and "PASSWORD= next" is empty.
    names_a_file = ":" in sign and match.string[match.start() - 1 : match.start()] == "/"
    is_empty = sign.startswith("= ") and _NEXT_SETTING.match(match.string, match.end())
    return not names_a_file and not is_empty


def _is_credential(match: re.Match[str], value: str, *, quoted: bool) -> bool:
    promise = promise_of(match["name"])
    if is_harmless(value) or value.startswith('{"'):
        return False
    if match["name"].lower().endswith("authorization") and _AUTH_SCHEME.match(value):
        return False  # The header's own rule keeps the scheme and masks the rest.
    if promise is Promise.MAYBE:
        is_login = match["name"].lower().endswith("auth") and password_in_login(value)
        return (
            bool(is_login)
            or looks_random(value)
            or (len(value) >= 16 and value.isalnum() and not value.isalpha())
        )
    if ":" not in match["sign"] or quoted or match["closer"]:
        return True
    return not _is_prose(match, value)


def _is_prose(match: re.Match[str], value: str) -> bool:
    """Tells "invalid token: signature differs" and "vault-token:8200" from a line of YAML."""
    text, end = match.string, match.end() + len(value)
    before = text[max(match.start() - 12, 0) : match.start()]
    is_word = len(value) <= 12 and not is_no_word(value)
    goes_on = text[end : end + 2].strip().isalpha()
    if _NAMES_A_SETTING.fullmatch(value) and promise_of(value.rstrip(".,")) is not Promise.NOTHING:
        return True  # "missing secret: DB_PASSWORD"
    if _NEXT_ERROR.match(text, match.end()):
        return True
    if promise_of(match["name"]) is Promise.PASSWORD:
        return is_word and goes_on and bool(_FAILED_STEP.search(before))
    if is_error_code(value):
        return True
    if re.fullmatch(r"\d{1,5}(?:\W.*)?|v\d[\d.]*|latest|[a-z]{2,10}\d{0,3}:", value):
        return True  # a port, a status, a tag, or the next link in a chain of errors
    return is_word and (goes_on or (match["name"].isalpha() and before[-2:].strip().isalpha()))


def _unquoted(text: str, span: Span) -> Span:
    """Leave out a value's opening quote, or the closing marks that a bare one ran into."""
    start, end = span
    for quote in ('\\"', '"', "'"):
        if text.startswith(quote, start, end):
            return start + len(quote), end
    value = text[start:end]
    closers = "\"'”\\,;" + "".join(close for opening, close in ("()", "[]", "{}") if opening not in value)
    return start, start + len(value.rstrip(closers))
