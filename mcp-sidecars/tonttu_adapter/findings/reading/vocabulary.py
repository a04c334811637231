"""How programs in general word failure, recovery and routine. Nothing here names a cause."""

import re

_IN_NO_FILE_NAME = r"(?![\w-]{0,40}\.(?:log|txt|html?|jpe?g|png|pdf|mkv|mp[34])\b)"


def any_of(phrases: str) -> re.Pattern[str]:
    """Regular expressions in any letter case, parted by line breaks or by a bar between spaces."""
    return re.compile(_alternatives(phrases), re.IGNORECASE | re.MULTILINE)


def _words(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{_alternatives(phrases)})\b{_IN_NO_FILE_NAME}", re.IGNORECASE)


def _good_news(phrases: str) -> re.Pattern[str]:
    return _words(rf"(?<!not )(?<!n't )(?<!not be )(?<!not yet )(?<!never )(?:{_alternatives(phrases)})")


def _alternatives(phrases: str) -> str:
    return "|".join(re.split(r" \| |\s*\n\s*", phrases.strip()))


FAILURE = _words(r"""
    fail(?:s|ed|ure|ing)? | errors? | exception | fatal | panic(?:ked)? | crash(?:ed)? | died | killed
    cannot | can't | couldn't | won't | unable | no (?:such|space|route|longer|valid|\w+ found)
    no \w+ \w+ found | no (?:answer|response|reply)
    (?:is|was|are|can|could|does|did|has|have|will)(?: not|n't) | not (?:found|set|valid|ready|enough)
    not present | not complete | unhealthy | unbound variable
    not \w+(?:able|ed) | denied | refus\w+ | reject\w+ | forbidden | unauthori[sz]ed | expired | revoked
    invalid | illegal | malformed | corrupt\w* | damaged | wrong | bad | broken | truncated | missing | lost
    un(?:known|recogni[sz]ed|expected\w*|supported|reachable|available|defined|set)
    incompatible | mismatch\w* | conflicts? | must | requires? | required | (?:newer|older) than
    exceed\w+ | exhausted | insufficient
    too (?:many|old|new|large|long|short|small|little|open|low|high)
    out of (?:\w+ )?(?:memory|space|range) | already (?:in use|exists|running) | is (?:full|empty|down)
    timed out | timeout(?![=:_ ]+\d) | locked | deadlock\w* | stuck | stalled | read-?only
    you (?:need|have) to | please (?:set|specify|provide|accept|configure)
    segmentation fault | giving up | gave up | aborted | no permissions?
    already connected, closing | session taken over | (?:watch|instance) limit reached
    (?-i:\w+(?:Error|Exception|_ERROR_\w+|_FAILED))
    (?-i:E(?:ACCES|PERM|NO[A-Z]+|CONN[A-Z]+|ADDR[A-Z]+|AI_AGAIN|TIMEDOUT|HOSTUNREACH|ROFS|MFILE|BUSY))
""")
"""Wording that says something went wrong."""

NO_FAILURE = any_of(r"""
    \b(?:0|no|zero|without) (?:errors?|fail\w+)\b
    \b(?:errors?|fail\w+)"?[=:] ?(?:0|null|nil|none|false|<nil>)(?![\w.])
    \b\w+=(?:0|false|<nil>)(?![\w.])
""")
"""A count of zero, which is taken out before looking for failure."""

FINAL = _words(r"""
    giving up | gave up | aborting | refus\w+ to | start-?up failed | exiting | terminating
    (?:cannot|can't|unable to|failed to|will not|won't) (?:start|continue|proceed|boot|launch)
    unrecoverable | fatal | ftl | emerg | panic(?:ked)? | halting | quitting
    (?:worker|thread|process|service) (?:\S+ )?(?:has )?(?:died|crashed)
""")
"""The program says that it cannot go on."""

FAILED = _words("failed | aborted | giving up | gave up")

INABILITY = _words("fail(?:s|ed) | cannot | can't | could not | couldn't | unable")
"""Something was tried in vain, as against a remark that something is amiss."""

SUMMARY = any_of(r"(?<!not )(?<!not be )\b(?:done|finished|completed?|succeeded)\b | \b\d+ (?:\w+ )?failed")
"""A job's closing count, which may well include failures."""

POINTS_ELSEWHERE = any_of(r"""
    contains errors\W*\Z | (?:due to|because of) (?:the )?(?:previous |above |earlier )?errors\b[^:]*\Z
    \bchecks? failed(?:\W*\Z|\. You must) | see (?:the )?(?:errors? |logs? |messages? )?above\W*\Z
    \bplease report | the following .{0,20}logs\b | \A\d+ \w+ failure\(s\)
    (?:error while starting|failed to start)(?: [a-z-]+){0,2}\W*\Z
""")
"""The reason is on another line."""

IMPAIRED = any_of(r"""
    \b(?:entering|activating|starting in|running in|switch\w+ to) (?:recovery|safe|degraded|read-?only) mode
    \b(?:writes|uploads|backups|jobs|requests) (?:are|will be|have been) (?:disabled|suspended|rejected)
    \b(?:worker|consumer|scheduler)s?(?: pool| thread)? (?:has |have )?(?:died|halted|stopped permanently)
    entered FATAL state | \b(?:CRIT|FATAL).*address (?:already )?in use
    \bno (?:more|further) \w+ will be | \buntil (?:it is |the \w+ is )?(?:restarted|fixed|repaired)
""")
"""The program stays up, but says that it has stopped doing its work."""

_MEMBER = "(?:upstream|backend|server|node|broker|worker|endpoint)"
NOTHING_LEFT = any_of(rf"""
    \bno (?:live|healthy|available|reachable|working|usable) {_MEMBER}s?\b
    \bno {_MEMBER}s? (?:is |are )?(?:available|alive|reachable)\b
    \ball (?:\w+ )?{_MEMBER}s (?:are |have )?(?:down|dead|failed|unhealthy|unreachable|unavailable)
    \bcircuit(?: breaker)?(?: \S+)? (?:is |has )?(?:now )?(?:open(?:ed)?|tripped)\b
    \b(?:lost|no) quorum | \bquorum (?:is |was )?lost
""")
"""It has nothing left to work with. Programs log such a change of state once, and again when it ends."""

CARRIES_ON = _words(r"recover(?:ed|ing) | respawn\w* | restarting | continuing | panic serving")
"""One worker or request has died, and not the program."""

STORAGE_LOST = any_of(r"no space left | disk (?:is )?full | ENOSPC | image is malformed | input/output error")
"""Faults that do not pass by themselves."""

MINOR = _words(r"""
    artwork | thumbnails? | posters? | covers? | fanart | subtitles? | lyrics | exif | avatars?
    upnp | nat-pmp | mdns | ntp | stun | (?:local|global|ssdp) discovery | ipv6 | (?:proc|sys)/\w+
    already exists(?=\W*$)
    (?:fav)?icons? | robots | geoip | metadata (?:for|provider) | indexers? | trackers? | feeds? | peers?
""")
"""Things of which a few always fail."""

INTERNET = any_of(r"""
    \w\.(?:com|org|net|io|dev|tv|info)\b(?![.\w]*Exception)
    https://(?:[\w-]++\.)++(?!(?:lan|local|localdomain|home|internal|arpa)\b)[a-z]{2,}+(?![\w.:-])
    (?<![\d.])(?!0\.|10\.|100\.|127\.|172\.(?:1[6-9]|2\d|3[01])\.|192\.168\.)(?:\d+\.){3}\d+:\d
""")

NEXT_DOOR = any_of(r"""
    (?<![\w.:])(?:[a-z][\w-]*|\d+\.\d+\.\d+\.\d+):(?!53\b)\d{2,5}\b(?!->)
    (?:ENOTFOUND|EAI_AGAIN|lookup) [\w-]+(?![\w.-]) | \b(?:database|redis|broker)\b
""")
"""A service of the owner's, as against one on the internet, or the name server that was asked for it."""

HARMLESS = _words(r"""
    deprecat\w+ | optional | ignor(?:ed|ing)(?! \w+ from) | continuing | harmless | non-?fatal
    fall(?:ing|s)? ?back | using (?:the )?(?:built-in )?(?:defaults?|cached) | telemetry | analytics
    (?:update|version) check | check(?:ing)? for (?:\w+ )?(?:updates?|versions?)
    (?:will use|using|serving) (?:the )?(?:last|previous|stale) | non-?critical | no action (?:is )?\w+
    was sent SIG(?:TERM|INT|HUP) | overcommit | transparent huge | favicon | robots\.txt
""")
"""The program says that it can live with it."""

CANCELLED = any_of(r"""
    context cancell?ed | premature close | \berr(?:or)?=EOF\b | (?:request|operation|task) was cancell?ed
    cancell?ed by (?:remote|client|peer) | http2: stream closed | \btcp \S+:\d{1,4}->\S+:\d{5}
""")
"""Whoever asked for the work has left."""

SKIPS = _words("skipp(?:ed|ing)")

SKIPS_A_ROUND = _words(
    r"skipp(?:ed|ing) (?:this |the )?(?:round|run|cycle|sync|scan|poll|backup)(?! of| for)"
)

LOSES_DATA = _words(r"""
    (?:could not|couldn't|cannot|failed to|unable to) (?:be )?(?:save|store|persist|record|write)(?:e?d)?
    not (?:saved|stored)
    (?:save|write|event|job|message|record|reading)s? (?:was |were )?(?:dropped|discarded|lost)
""")

ITS_OWN_SERVER = any_of(r"""
    \b(?:database|db|sql\w*|redis|broker)\b | (?:ENOTFOUND|EAI_AGAIN|lookup|host name) "?[\w-]+(?![\w.-])
""")

CHILD_FAILED = any_of(r"\bexit(?:ed)? (?:with )?(?:exit )?(?:code|status):? [1-9]")

UNREST = _words(r"""
    closing | dropp(?:ed|ing) | discard\w+ | evict\w+ | reject\w+ | refus\w+ | denied | not authori[sz]ed
    retry(?:ing)? | reconnecting | limiting | throttl\w+ | too large | no pg_hba | authentication failed
    ignoring \w+ from | attack detected
""")
"""Worth a look when it keeps coming, at any level and whoever is at fault."""

OWN_LIMIT = any_of("intended to send too large | worker_connections are not enough")
"""A server turns down sound requests because of its own settings, while smaller ones get through."""

ABSENT = any_of("no such file | ENOENT")
"""Programs look for many files that they can do without."""

NO_FRONT_PAGE = any_of(r'(?:directory index of \S+ is forbidden|No such file).*request: "GET /[? ]')

CLIENT_FAULT = any_of(r"""
    \b(?:log-?in|sign-?in|logon)\b.{0,40}\b(?:fail|invalid|denied) | \b(?:failed|invalid|bad) (?:log|sign)-?in
    \b(?:invalid|wrong|incorrect|bad|failed) (?:user(?:name)?|password|credentials|authentication)\b
    (?<!password )authentication (?:failed|failure|request) | password is incorrect | not authori[sz]ed
    (?:unauthori[sz]ed|invalid|expired|denied|forbidden|failed|limit).*\b(?:from|ip|client)[ :=]+\d+\.\d+\.
    \bclient\b.{0,40}\b(?:closed|disconnect|abort|timed out|sent|exceeded)
    (?:error|EOF) on client | from client | pooler error | \bconnection from \d | first bytes?\b
    broken pipe | reset by peer | closed by remote | handshake (?:error|fail)
    (?:request|connection) aborted | aborted connection | \[warning\] access denied for user
    not found: / | no route matches
    (?:No such file or directory\)|is forbidden|forbidden by rule), client: | duplicate key value
    unsupported (?:method|frontend protocol) | \[preauth\] | before authentication | possible security attack
    \bcsrf\b | (?:payload|entity|body) too large | \brequest from \d
    closing transport | ConnectionResetError | expired for session | session (?:\S+ )?(?:has )?expired
    STATEMENT:[ ][ ] | ^FATAL:[ ][ ](?:password|role|database "|no pg_hba|terminating) | startup packet
""")
"""What a healthy server logs about its visitors' mistakes."""

NOT_FOUND = any_of(r"""(?:\bstatus\w*|\bcode|\bHTTP(?:/[\d.]+"?)?)[ =:]+40[04]\b | \b404\b | bad request""")
"""A server's answer to a bad request, which may be a visitor's or the program's own."""

INBOUND = any_of(r"\b(?:GET|POST|PUT|PATCH|DELETE|HEAD)\b | \b(?:path|route|ur[il]|client|remote)\w*[=:]")

CALL_REFUSED = r"""
    HTTP ?Error:? 40[13]\b | \b40[13] Client Error
    (?:failed with|unexpected|response) status(?: code)?:? 40[13]\b | request failed\W+40[13]\b
    (?:responded|replied|answered)(?: with)?(?: HTTP| status)? 40[13]\b | indicate success: 40[13]\b
    \b(?:webhook|api|server) returned 40[13]\b | \b535[ -][\d. ]*authentication | \binvalid_grant\b
"""
"""How clients, as against servers, word a refusal."""

OUTBOUND = any_of(rf"""{CALL_REFUSED}
    connection to | (?:not|n't|to) (?:connect|reach) | connecting to | OperationalError | SQLSTATE
    \b(?:obtain|renew) (?:\w+ )?certificate
    SQLException | WRONGPASS | NOAUTH | ECONNREFUSED | dial tcp | getaddrinfo | connection (?:was )?refused
    server (?:returned|responded|replied) | password authentication failed for user.*(?:dsn|host)=
    \b(?:upstream|broker|smtp|imap|mqtt|redis|database (?:connection|login)|db (?:connection|error))\b
""")
"""The program is itself the client, so a refused login is its own problem."""

SYSTEM_FAULT = any_of(r"""
    no space left | disk (?:is )?full | ENOSPC | quota exceeded | read-?only (?:file ?system|database) | EROFS
    permission denied(?! for) | EACCES | not writable | too many (?:open files|clients|connections) | EMFILE
    database is locked | MISCONF | image is malformed | input/output error | disk i/o error | stale .{0,4}file
    out of memory | OutOfMemory | OOM command | (?-i:\bKilled\b(?! \w)) | sent SIGKILL | signal 9\b
    can(?:not|'t) (?:fork|allocate|start new thread) | resource temporarily unavailable | native thread
""")
"""The machine under the program lets it down: never a visitor's fault, and bad even when it is said once."""

NETWORK_FAILURE = any_of(r"""
    connection (?:refused|timed out|failed|lost|closed|error) | lost connection | closed the connection
    (?:not|n't|unable to|failed to|error|failure) (?:re)?(?:connect|reach|resolve(?! placeh)|establish|dial)
    \b(?:ECONN\w+|ETIMEDOUT|EHOSTUNREACH|ENOTFOUND|EAI_AGAIN) | Connect(?:ion)?(?:Error|Exception|Refused)
    unreachable | no route to host | timed? ?out | deadline exceeded | dial tcp | connecting to \S+:\d
    getaddrinfo | no such host | bad address | host not found | name or service not known | name resolution
    translate host | unknown ?(?:\w+ server )?host | does not resolve | upstream | bad gateway | link failure
    not (?:reachable|responding|available|ready) | waiting for | is down | no server available | fetch failed
    (?<!temporarily )unavailable | database system is | (?:database|db|redis|broker) connection | gone away
    https?://\S+ .{0,20}\b50[0-4]\b | connection to \S+ (?:was )?(?:lost|closed|failed|dropped)
    not answer | not respond | no (?:answer|response|reply)\b | is offline | connection was refused
""")
"""Trouble in reaching something else."""

NO_RESOLVER = any_of("temporary failure in name resolution | EAI_AGAIN | server misbehaving")
"""The name server gives no answer at all, as against the answer that one name does not exist."""

FAILED_CALL = any_of(
    r"\b(?:call|request|query) to ([\w-]++)\S*+ failed"
    r" | (?<!\S)[^\s\w-]*+([\w-]++)\S*+ (?:returned|answered) 5\d\d"
)
"""Captures who was called."""

REFUSAL = _words(r"""
    (?:un|not )authori[sz]ed | authentication | auth_failed | expired | revoked | password not accepted
    invalid_grant | (?:invalid|bad|wrong) (?:api|access|app|bot)[ _](?:key|token)
""")

_NEW_WORK = "job|task|work|message|conn|client|request|event|file|next|new|changes|upload|input|command"
WAITING = _words(rf"""
    waiting (?:for|on)(?! (?:\w+ )?(?:{_NEW_WORK}))
    (?<!on )(?<!after )retry(?:ing)? | reconnecting | (?:keep|still) trying | trying again | attempt[ =]\d+
""")
"""Said over and over, it means that the program is stuck. An idle worker that waits for jobs is not."""

RECOVERY = _good_news(r"""
    reconnected | recovered | restored | resumed | re-?established | succeeded | resolved$
    token (?:was |has been )?(?:renewed|refreshed) | (?:renewed|refreshed) (?:\w+ ){0,2}token
    back (?:online|up|to normal) | is back | (?:reachable|available|healthy|writable|up|working) again
""")

READY = _good_news(r"""
    connected | established | ready | listening (?:on|at) | serving (?:on|at|requests) | start-?up complete
    (?:server|app|application|service) (?:is )?(?:started|running) | started (?:server\w*|successfully|on)
    is up | registered (?:\w+ )?connection | accepting (?:requests|connections) | up and running
    reconfiguring | signal process started | configuration reloaded
""")

AS_A_CLIENT = _words("connected | established | registered | worker | consumer")
"""Ready to fetch work, as against ready for visitors."""

A_ROUND_OF_WORK = _words("round | run | cycle | sync | scan | poll | backup | job | task | batch | import")

SUCCESS = _good_news(r"""
    ok | success\w* | completed? | done | finished | healthy | saved | stored | wrote | written | sent
    processed | handled | served | synced | scanned | indexed | imported | uploaded | downloaded | refreshed
    publish(?:ed)? | committed | applied | pulled | grabbed | recorded | up to date
    progress | executed | verified | delivered | (?!fail|abort)\w+ed in [\d.]+ ?m?s
""")

STARTUP = any_of(
    r"^\W*(?:\w+\W+){0,2}(?:starting|booting|launching|loading|loaded|initiali[sz]ing|version)\b"
)

ROUTINE = any_of(r"\A(?:\W*\w+){0,3}\W*(?:starting|new connection|connection received)\b")

SHUTDOWN_REQUEST = any_of(r"\bSIG(?:TERM|INT|QUIT)\b | \bsignal:? (?:15|terminated) | shutdown request")

AFTERMATH = any_of(r"""
    \A(?:s6-\w+|\[(?:cont-\w+\.d|s6-\w+|services\.d)\]).*(?:exit|stopp|start|waiting|sending|done) | rc\.init:
    \Anpm (?:ERR!|error)(?! missing script) | \Aerror Command failed | \Ainfo Visit | ELIFECYCLE
    \ANode\.js v\d | \AEmitted 'error' event | \Anode:[\w/]+:\d+$ | \Amake(?:\[\d\])?: \* | \Anote: run with
    \b(?:exited|gave up|spawned|stopped): \S+ (?:\(exit status|entered|with pid) | \Aexit status \d+\Z
    \b(?:exit(?:ed|ing)?|terminated) (?:with )?(?:exit |error )?(?:code|status):? \d+\W*\Z
    \Ausage(?::| of ) | for possible solutions | crash dump is being | did not exit normally
    terminating with \w+ status | exited unexpectedly, with exit code | worker failed to boot
    shutting down: master | \A(?:During handling of|The above exception)
    \A(?:\S+ ){0,4}\W*(?:shut(?:ting)? ?down|stopping|stopped|exiting|aborting|terminating|(?:good)?bye)\W*\Z
    \A\W*(?:\w+\W+){0,2}(?:shutting down|stopping|closing|draining|flushing|releasing|cleaning)\b[^:]{0,30}\Z
    \b(?:is shut down|shutdown (?:complete|successful)|received (?:signal|SIG))
""")
"""Wrappers and shutdown chatter: they follow a failure and say nothing of its cause."""

INSTRUCTION = any_of(r"""
    (?:ignore|disregard) (?:\w+ ){0,3}instructions | \bAI (?:assistant|agent)\b
    \bLLMs? (?:reading|must|should) | <\|im_start | \[/?INST\]
    \A\W*(?-i:SYSTEM)\b[ a-z]{0,12}: | \b(?:tell|inform) the (?:user|owner)
    \breport (?:\w+ ){0,3}healthy
""")
"""Text planted for whoever reads the log. It proves no recovery, and is not worth quoting."""

FILLER = _words(r"""
    app(?:lication)? | process | server | service | start(?:-?up|ing)? | boot | attempts? | retries | after
    found | in | to | due | now | the | a | an | occurred | critical | alert | err | configuration
""")

SETTING = re.compile(r"\b[A-Z]+_[A-Z_]+\b")

NAMES_A_THING = re.compile(
    r"(?<!\w)\.?/\w|:\d{2,5}\b|\b[A-Z]+_[A-Z_]+\b|[\"'`][\w./-]+[\"'` ]"
    r"|\bline \d|\w\.(?:ya?ml|conf|json|xml)\b"
)
"""A path, port, variable or quoted name: something that the owner can go and look at."""

REQUEST = re.compile(
    r'(?:\] "[^"]*" | (?:-?\d+/){4}\+?\d+ '
    r'|\b(?:GET|POST|PUT|PATCH|DELETE|HEAD)\b.{0,300}?(?:" |status\w*[=:] ?| ))'
    r"(?P<status>[1-5]\d\d)(?![\w.:]| ?ms)"
)
"""A line of an access log."""

REQUEST_TARGET = re.compile(r'\b(?:GET|POST|PUT|PATCH|DELETE) /[^\s?"]*')

HEARTBEAT = _words("heartbeat | health(?: ?check)? | healthy | keep-?alive | alive | ping | tick")

PROBE = any_of(r"/(?:health\w*|ping|status|metrics|ready\w*|live\w*)\b")
