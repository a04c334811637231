"""Databases, as servers and as their clients see them. No step here may cost the owner data."""

from tonttu_adapter.findings.rules.text_rule import rule

RULES = (
    rule(
        "data_version",
        r"""
        database files are incompatible | initialized by PostgreSQL version | featureCompatibilityVersion
        can't handle RDB format version | upgrade after a crash is not supported
        downgrad\w+ (?:is )?(?:not |un)supported | version of the data .* (?:higher|newer)
        (?:schema|database) (?:version )?.{0,30}newer than
        """,
        cause="The data of {name} is from another version than its image: {line}",
        step="Pin the image to the version that wrote the data. Take a backup before you upgrade from there.",
    ),
    rule(
        "skipped_version",
        r"more than one major version|(?:across|between) multiple major versions",
        cause="An update of {name} skipped a major version: {line}",
        step="Take a backup, then pin the image to each major version in turn, from that of the data.",
    ),
    rule(
        "data_corrupt",
        r"""
        valid checkpoint record | disk image is malformed | file is not a database | marked as crashed
        bad file format reading | wrong signature trying | \b(?:database|table|wal|aof|rdb)\b.{0,40}\bcorrupt
        """,
        cause="The data files of {name} are damaged. A restart will not repair them.",
        step="Stop it and copy its data folder somewhere safe first; then restore the latest backup.",
    ),
    rule(
        "extension_missing",
        r"""
        extension \S+ is not available | could not open extension control file
        must be loaded via shared_preload_libraries | could not access file "\$libdir/
        """,
        cause="The database server lacks an extension that {name} needs: {line}",
        step="Use the database image that the app's documentation names, at the same major version.",
    ),
    rule(
        "migration_failed",
        r"""
        dirty database version | migration\b.{0,60}\bfailed\b(?!.*connect) | failed (?:to \w+ )?migrations?\b
        can't locate revision | migration table is already locked | migration checksum mismatch
        """,
        cause="A migration of the database of {name} has not gone through: {line}",
        step="Take a backup. Then go back to the image that worked, or follow the app's upgrade notes.",
    ),
    rule(
        "password_in_address",
        r"(?:host ?name|ENOTFOUND|EAI_AGAIN|lookup|server on|resolve host:?) \W?\S+@[\w.-]+",
        cause="An @ in the password breaks the connection URL of {name}: its end is taken for the host.",
        step="Write the @ as %40 in that URL, then recreate the container.",
    ),
    rule(
        "connections_exhausted",
        r"too many (?:clients|connections)|connection slots are reserved|max(?: number of |_)client",
        cause="{name} reports that the database has no free connections: it has too many clients.",
        step="Find the client that holds them, and shrink its pool or raise the server's connection limit.",
    ),
    rule(
        "connections_exhausted",
        r"timeout acquiring a connection | QueuePool limit of size | connection is not available, request",
        cause="{name} waits in vain for a connection to its database: all those in its pool are busy.",
        step="See whether the database or its disk is slow or overloaded. If not, enlarge the pool.",
    ),
    rule(
        "login_refused",
        r"(?:password authentication failed|access denied) for user [\"']?([\w.-]+)",
        cause="The database refuses the password that {name} gives for user {detail}.",
        step="Give the app the password that the database was created with, or change it inside the"
        " database. Editing the database's environment later does not change it.",
    ),
    rule(
        "login_refused",
        r"""
        WRONGPASS | NOAUTH | invalid username-password | authentication (?:failed|required) | AUTH_FAILED
        bad user ?name or password | connection refused: not authori[sz]ed
        """,
        cause="A login by {name} is refused: its password or key is wrong or missing.",
        step="Compare the credentials in its settings with those that the other side expects.",
    ),
    rule(
        "database_missing",
        r"((?:database|role) \"[^\"]+\") does not exist|unknown (database '[^']+')",
        cause="{name} asks for {detail}, which does not exist on the database server.",
        step="Correct the name in its settings, or create it on the server.",
    ),
    rule(
        "database_missing",
        r"\b(?:database|bucket)(?: \S+)? not found | no such (?:database|bucket) | NoSuchBucket",
        cause="{name} asks for a database or bucket that does not exist on the server: {line}",
        step="Correct the name in its settings, or create it on the server.",
    ),
    rule(
        "schema_mismatch",
        r"((?:relation|column) \S+) does not exist|no such ((?:table|column): \S+)",
        cause="The database of {name} lacks {detail}: it is the wrong one, or not yet migrated.",
        step="Check which database it is set to use. Take a backup, then run the app's migrations.",
    ),
    rule(
        "database_read_only",
        r"in a read-only transaction | against a read only (?:replica|slave) | running with the --read-only",
        cause="The database of {name} is read-only, as a standby or replica is: {line}",
        step="Point it at the primary server, or take the server out of read-only or replica mode.",
    ),
    rule(
        "access_denied",
        r"""
        no pg_hba.conf entry | NOPERM | has no permissions to
        permission denied for (?:table|schema|database)
        """,
        cause="The access rules of the database keep {name} out: {line}",
        step="Grant that user or address access on the database server.",
    ),
    rule(
        "access_denied",
        r"running in protected mode",
        cause="Redis is in protected mode, and takes no connection from {name} or any other container.",
        step="Give Redis a password (requirepass), and put the same one in the app's settings.",
    ),
    rule(
        "cache_full",
        r"command not allowed when used memory|OOM command not allowed",
        cause="Redis has reached its maxmemory setting, and refuses writes from {name}.",
        step="Raise maxmemory on the Redis server.",
    ),
)
