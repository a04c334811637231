"""Mistakes in a program's settings or in its image."""

from tonttu_adapter.findings.rules.text_rule import rule

_VARIABLE = r"\b(?-i:([A-Z][A-Z0-9]*_[A-Z0-9_]+))"
_FILLER = r"(?:environment |env |variable |parameter |is |was )"
_ABSENT = r"(?:not set|unset|required|missing|not defined|undefined|empty|must be set|unbound)"

missing_program = rule(
    "missing_program",
    r'exec: "([^"]+)": (?:executable file not found|stat )|([^\s:]+): command not found'
    r"|sh: (?:(?:line )?\d+: )?(?:exec: )?(?:line \d+: )?([^\s:]+): not found"
    r"|\benv: (?:can't execute )?\W?([\w.-]+)\W?: no such file",
    cause="{name} tries to run {detail}, which is not found in its image.",
    step="Correct its command or entrypoint, or use an image that has that program.",
)

reload_refused = rule(
    "bad_configuration",
    r"(?:error|failed|unable)(?: to| while)? reload\w* (?:the )?conf | config\w* reload (?:has )?failed",
    cause="{name} rejects its new configuration, and goes on with the old one: {line}",
    step="Correct the setting that the error names, then reload it again.",
)

RULES = (
    reload_refused,
    rule(
        "wrong_architecture",
        r"exec format error",
        cause="{name} cannot run its program (exec format error): the image is built for another CPU"
        " architecture, or its start script lacks a #! line.",
        step="Use an image built for this machine's architecture, or check the script's first line.",
    ),
    rule(
        "windows_line_ends",
        r"""
        (?:\\r|\^M)\W{0,3}(?:no such file|(?:command )?not found|bad interpreter) | unexpected token \S+\\r
        """,
        cause="A script in {name} has Windows (CRLF) line endings: {line}",
        step="Save the script with LF line endings, then start the container again.",
    ),
    rule(
        "docker_api_version",
        r"client version (\S+) is too old",
        cause="{name} speaks Docker API version {detail}, which is too old for this engine.",
        step="Update its image to a release that supports this engine.",
        lasting=True,
    ),
    rule(
        "docker_socket",
        r"connect to the Docker daemon | docker\.sock\b.*(?:no such file|permission denied)",
        cause="{name} cannot use the Docker socket: {line}",
        step="Check that the socket or a socket proxy is given to it, and that its user may open that.",
    ),
    rule(
        "runtime_version",
        r"""
        GLIBC(?:XX)?_[\d.]+\W* not found | NODE_MODULE_VERSION | UnsupportedClassVersionError
        """,
        cause="A program in {name} was built for another version of its runtime: {line}",
        step="Use the image that it was built for, or rebuild what is mounted in for this image.",
    ),
    rule(
        "needs_terminal",
        r"EOF when reading a line | (?:stdin|input device) is not a (?:tty|terminal) | inappropriate ioctl",
        cause="{name} asks for interactive input, and has no terminal: {line}",
        step="Answer once in a terminal (docker compose run), or give it the answer as a setting.",
    ),
    rule(
        "wrong_key",
        r"""
        bad decrypt | mismatching encryption keys | fernet\.InvalidToken | cipher: message authentication
        (?:unable|failed) to decrypt | could not (?:be )?decrypt | unable to authenticate data
        """,
        cause="{name} cannot decrypt its data, most likely as its encryption key has changed: {line}",
        step="Give it the key that the data was written with. Keep the data as it is until then.",
    ),
    rule(
        "missing_setting",
        rf"""
        (?:KeyError|key not found): ['"]{_VARIABLE} | {_VARIABLE}\W{{0,3}}{_FILLER}*{_ABSENT}
        (?:missing|must (?:set|specify|provide)|please set|need to specify)\b[a-z :'"`]{{0,40}}{_VARIABLE}
        """,
        cause="{name} needs the setting {detail}, which is missing or empty.",
        step="Set that variable in its environment or .env file, then recreate the container.",
    ),
    missing_program,
    rule(
        "missing_program",
        r"^exec (\S+): no such file or directory",
        cause="{name} cannot run {detail}: it or its interpreter is missing, or it has CRLF line endings.",
        step="Check that the file is there, and that a script has LF line endings and a valid #! line.",
    ),
    rule(
        "missing_module",
        r"""
        no module named '([^']+)' | cannot find (?:module|package) '([^']+)' | cannot load such file -- (\S+)
        loading shared librar(?:y|ies):? ([^\s:]+) | (?:ClassNotFoundException|NoClassDefFoundError): (\S+)
        """,
        cause="{name} cannot load {detail}, which is not found in its image or mounts.",
        step="Go back to the last image that worked, or rebuild it with that dependency.",
    ),
    rule(
        "unknown_option",
        r"""
        (?:unknown|unrecogni[sz]ed|invalid|illegal|no such) (?:flag|option|argument)s?\b.{0,12}\W--?[a-z]
        flag provided but not defined
        """,
        cause="{name} is started with an option that its program does not know: {line}",
        step="Correct its command. An update may have renamed the option or dropped it.",
    ),
    rule(
        "time_zone",
        r"(?:unknown|invalid|no) time ?zone | ZoneInfoNotFound | UnknownTimeZone",
        cause="{name} does not know the time zone that it is given: {line}",
        step="Set TZ to a name such as Europe/Helsinki, without quotes, and check that the image has tzdata.",
    ),
    rule(
        "bad_configuration",
        r"""
        (?:unknown|bad|unrecognized) (?:directive|configuration|keyword) | invalid config
        fatal config file error | invalid value for parameter
        (?:error|failed|unable|cannot)\b.{0,12}\bpars\w+ .{0,40}(?:config|\.ya?ml|\.toml)
        yaml(?:: line|\.\w+\.\w+Error) | \[emerg\](?!.*(?:host not found|no such file)).* in /\S+:\d+
        """,
        cause="{name} rejects its configuration: {line}",
        step="Correct the setting that the error names, then start the container again.",
    ),
)
