"""What an owner sets up, by the commands that they would send."""

import json
from functools import partial

from bench.limits.home import OWNER, Home, asking, at_home, one_by_one, repeating
from bench.limits.trial import Kind, Trial, filled
from tonttu.core.audit import Intent
from tonttu.core.principal import Scope
from tonttu.features.access.keys import Keys
from tonttu.features.checks.register import Register
from tonttu.store.audit import AuditLog
from tonttu.store.marks import PrivateLogs, Protected

_ROW_BYTES = 7000


async def _host(home: Home, number: int) -> str:
    """Nothing dials it, as the service's jobs do not run."""
    return await home.ask(f"/hosts add nas{number} nas{number}.invalid")


async def _joining_late(home: Home, seconds: int) -> str:
    await home.ask(f"/hosts add nas 127.0.0.1:{home.bed.closed_port}")
    home.clock.move(seconds=seconds)
    return await home.ask("/hosts")


async def _check(home: Home, number: int, options: str = "") -> str:
    return await home.ask(f"/check add copy{number} {home.bed.folder}/*.tar {options}")


async def _checks_file(unit: str, home: Home, size: int) -> str:
    home.bed.write("checks.conf", filled(size, unit))
    return await home.ask("/check")


async def _mistakes(home: Home, size: int) -> str:
    home.bed.write("checks.conf", "a\n" * size)
    return "\n".join((await Register(home.services).roll()).mistakes)


async def _check_entry(home: Home, size: int) -> str:
    home.bed.write("checks.conf", f"{home.bed.folder}/".ljust(size, "a"))
    return await home.ask("/check")


async def _window(home: Home, number: int) -> str:
    return await home.ask(f"/mute all 00:00-{number // 60 + 1:02}:{number % 60:02}")


async def _key(home: Home, number: int) -> object:
    return await Keys(home.services.database, home.clock).create(OWNER, f"key{number}", [Scope.CHAT])


async def _export(home: Home, size: int) -> str:
    intent = Intent(OWNER, "local", "logs", json.dumps({"search": "a" * _ROW_BYTES}), "app")
    async with home.services.database.transaction() as db:
        for _ in range(size // _ROW_BYTES):
            await AuditLog(home.services.database).record_change(db, intent, "Done.")
    return (await home.ask("/audit export"))[:200]


def _names(count: int) -> str:
    return ", ".join(f"films{number}" for number in range(count))


_count = partial(Trial, kind=Kind.COUNT)
_NO_ROOM = "There can be"
TRIALS = [
    _count("hosts", "features/hosts/command.MOST_HOSTS", one_by_one(_host), "hosts already"),
    Trial(
        "hosts: a code's life",
        "features/hosts/enrolling.LIFETIME",
        at_home(_joining_late),
        "has expired",
        Kind.ROUGH,
    ),
    _count("schedules", "features/schedules/book.MOST_SCHEDULES", repeating("/every 1h /ps app{}"), _NO_ROOM),
    Trial(
        "schedules: length",
        "features/schedules/every.MOST_CHARS",
        asking(lambda size: "/every " + "1h is it ".ljust(size, "a")),
        "too long",
    ),
    Trial(
        "schedules: pace",
        "features/schedules/phrases.LEAST_MINUTES",
        asking(lambda seconds: f"/every {seconds // 60}m /ps"),
        "^(?!Schedule 1)",
        Kind.LEAST,
    ),
    _count("checks", "features/checks/register.MOST_CHECKS", one_by_one(_check), _NO_ROOM),
    Trial(
        "checks: pace",
        "features/checks/entry._LEAST_EVERY",
        at_home(lambda home, seconds: _check(home, 0, f"every={seconds}s")),
        "a minute or more",
        Kind.LEAST,
    ),
    *(
        Trial(
            f"checks.conf: {shape}",
            "features/checks/register.MOST_FILE_CHARS",
            at_home(partial(_checks_file, unit)),
            "keep it under",
        )
        for shape, unit in {"mistakes": "a\n", "spaces": f"a{' ' * 490}b\n"}.items()
    ),
    Trial(
        "checks.conf: an entry", "features/checks/entry.MOST_CHARS", at_home(_check_entry), "It is too long"
    ),
    Trial(
        "checks.conf: its mistakes",
        "features/checks/register.MOST_MISTAKES",
        at_home(_mistakes),
        "is not read from",
    ),
    _count("mutes", "features/watch/rules.MOST_RULES", one_by_one(_window), "rules already"),
    Trial(
        "mutes: length",
        "features/watch/muting.LONGEST_MUTE",
        asking("/mute all {}s".format),
        "up to a year",
        Kind.ROUGH,
    ),
    _count(
        "private marks",
        "store/marks.MOST_MARKS",
        one_by_one(lambda home, n: PrivateLogs(home.services.database).add(f"app{n}")),
        _NO_ROOM,
    ),
    _count(
        "protected names",
        "store/marks.MOST_MARKS",
        one_by_one(lambda home, n: Protected(home.services.database).add(f"app{n}")),
        _NO_ROOM,
    ),
    _count(
        "knowledge: bases",
        "features/knowledge/catalogue.MOST_BASES",
        repeating("/knowledge share base{} private"),
        _NO_ROOM,
    ),
    _count("notes", "features/notes/book.MOST_NOTES", repeating("/remember fact {}"), _NO_ROOM),
    Trial(
        "notes: length",
        "features/notes/book.MOST_CHARS",
        asking(lambda size: "/remember " + "a" * size),
        "A note can have",
    ),
    _count(
        "skills",
        "features/skills/shelf.MOST_SKILLS",
        repeating("/skill new s{0} diagnose name=app{0}"),
        _NO_ROOM,
    ),
    Trial(
        "skills: steps",
        "features/skills/skill.MOST_STEPS",
        asking(lambda size: "/skill new s " + "diagnose name=app;" * size),
        "A skill can have",
    ),
    Trial(
        "skills: length",
        "features/skills/notation.MOST_CHARS",
        asking(lambda size: "/skill new s " + "diagnose name=".ljust(size, "a")),
        "A skill can have|too long",
    ),
    _count("API keys", "features/access/keys.MOST_KEYS", one_by_one(_key), "keys already"),
    _count(
        "the widget's sites",
        "features/widget/origins.MOST_ORIGINS",
        repeating("/widget allow https://site{}.invalid"),
        "widget already",
    ),
    _count(
        "shares",
        "features/inbox/sharing.MOST_SHARES",
        repeating("/share app{0} as films{0}", containers=True),
        "can be shared",
    ),
    Trial(
        "shares: names",
        "features/inbox/sharing.MOST_NAMES",
        asking(lambda size: f"/share app as {_names(size)}"),
        "Give up to",
    ),
    Trial(
        "shares: a name",
        "features/inbox/sharing.NAME_CHARS",
        asking(lambda size: "/share app as " + "a" * size),
        "Give up to",
    ),
    _count(
        "/risk: phrases", "features/inbox/tuning.MOST_ADDED", repeating("/risk red phrase{}"), "/risk keeps"
    ),
    Trial(
        "/risk: a phrase",
        "features/inbox/tuning.PHRASE_CHARS",
        asking(lambda size: "/risk red " + "a" * size),
        "too long",
    ),
    Trial(
        "/audit: words",
        "features/audit/filters._MOST_WORDS",
        asking(lambda size: "/audit" + " app" * size),
        "too long",
    ),
    Trial(
        "/audit: an export",
        "features/audit/command.MOST_EXPORT_BYTES",
        at_home(_export),
        "That is more than",
        Kind.ROUGH,
    ),
]
