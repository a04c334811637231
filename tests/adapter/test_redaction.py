import base64
import string
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tonttu_adapter.redaction import MASK, Redactor
from tonttu_adapter.redaction.redactor import secrets_in_setting

RANDOM = "q7Zr2LxW9vKd4TnB8sYc1MhF6gJp3AeU"
# Each pair is a line, with § where the secret stands, and that secret.
LEAKS = [
    ("token: §", "correct_horse_battery"),
    ("password: §", "access_denied"),
    ("postgres://app:§@db:5432/app", "postgres"),
    ("redis://:§@cache:6379/0", "p@ss/w0rd"),
    ("amqp://guest:§@rabbit failed; see admin@example.org", "guest"),
    ("smtp://me@example.org:§@mail.example.org:587", "letmein"),
    ("https://§@github.com/me/repo.git", "0123456789abcdef0123456789abcdef01234567"),
    ("postgres://app:§@db/app", "123/45"),
    ("postgres://app:§@db/app", 'pa"ss'),
    ("postgres://app:§@db/app", 'p@ss",w0"}rd'),
    ("postgres://app:§@db/app", '12"ab'),
    ("postgres://app:§@db/app", "12'ab"),
    ("postgres://app:§@db/app", 'pa","ss'),
    ("postgres://app:§@db/app", 'a","b":"c","d'),
    ("postgres://app:§@db/app", 'pa",x=ss'),
    ("postgres://app:§@db/app", '12","ab'),
    ('postgres://app:§@db/app: no role "app"', 'p@ss","w0rd'),
    ("url='postgres://app:§@db/app'", 'p@ss","w0rd'),
    ('url="postgres://app:§@db/app"', 'pa","ss'),
    ("['postgres://app:§@db/app']", "pa','ss"),
    ('{"url":"postgres://app:§@db/app","mail":"me@example.org"}', 'p@ss\\",\\"w0rd'),
    ('{\\"url\\":\\"amqp://app:§@mq\\",\\"mail\\":\\"me@example.org\\"}', "letmein"),
    ('["amqp://app:§@mq","me@example.org"]', "letmein"),
    ("DSN=app:§@db:5432/app", 'pa","ss'),
    ("DSN=app:§@db:5432/app", 'pa"ss'),
    ('{"url":"https://app:§@web/","mail":"me@example.org"}', 'pa\\"ss'),
    ('{"urls":["amqp://app:§@mq"],"mail":"me@example.org"}', "letmein"),
    ('url="amqp://app:§@mq",mail="me@example.org"', "letmein"),
    ("amqps://app:§@mq.example.org", "123/abc"),
    ("redis://:§@cache", "12?abc"),
    ("http://admin:§@nas:5000/api", "123/abc"),
    ("http://admin:§@10.0.0.2/api", "123/abc"),
    ("https://admin:§@nas.example.org", "123/45"),
    ('{"url":"postgres:\\/\\/app:§@db\\/app"}', "letmein"),
    ("DSN=app:§@db:5432/app", "letmein"),
    ("jdbc:oracle:thin:scott/§@db:1521/app", "tiger"),
    ("GET /rest/ping.view?u=bob&p=§&v=1.16", "letmein"),
    ("htpasswd -b /etc/nginx/users admin § && nginx", "letmein"),
    ("htpasswd -c -B -C 10 -b users admin §", "letmein"),
    ("htpasswd -nbB admin § | tee users", "letmein"),
    ("mosquitto_passwd -c -b /mosquitto/passwd ha '§'", "two words"),
    ("openssl passwd -apr1 §", "letmein"),
    ("openssl passwd -6 -salt $SALT §", "letmein"),
    ("echo 'root:§' | chpasswd", "letmein"),
    ("rabbitmqctl add_user bob §", "letmein"),
    ("mc alias set local http://minio:9000 admin §", "letmein"),
    ("pihole -a -p §", "letmein"),
    ("pihole setpassword §", "letmein"),
    ('/opt/mssql-tools/bin/sqlcmd -U sa -P "§" -Q "select 1"', "letmein"),
    ("ldapsearch -x -D cn=admin -w § -b dc=home", "letmein"),
    ("cypher-shell -u neo4j -p § 'RETURN 1'", "letmein"),
    ("caddy hash-password --plaintext §", "letmein"),
    ("lftp -u bob,§ nas", "letmein"),
    ("ADMIN_LOGIN=admin:§ PORT=80", "pass123"),
    ("USERS='bob|§'", "letmein"),
    ("SNMP_COMMUNITY=§", "letmein"),
    ("I log in with admin:§ and it fails", "pass123"),
    ("the pw is §", "hunter2"),
    ("the password for my nas is §", "hunter2"),
    ("Generated password for user admin: §", "Zq-9se"),
    ('could not translate host name "§@db" to address', "2024"),
    ("getaddrinfo ENOTFOUND §@db", "mer!"),
    ("app:§@tcp(db:3306)/app", "letmein"),
    ("host=db user=app password=§ dbname=app", "postgres"),
    ("Server=db;User Id=sa;Password=§;Database=app", "a;b"),
    ("jdbc:mysql://db/app?user=app&password=§&ssl=true", "letmein"),
    ('"GET /api?apikey=§&t=caps HTTP/1.1" 200', "abcdef"),
    ("GET /library?X-Plex-Token=§ 401", "zxy-abc_123"),
    ("GET /maps?key=§", "3f786850e387550fdab836ed7e6dc881"),
    ("POST https://discord.com/api/webhooks/1234567890/§ 404", "aB3-dE6_gH9jK2mN"),
    ("https://hooks.slack.com/services/§", "T0000/B0000/Xy12Zw34"),
    ("https://hc-ping.com/§", "5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278"),
    ("notify discord://§", "token@channel"),
    ("https://api.telegram.org/bot123456789:§/getMe", "AAH" + RANDOM),
    ("my bot is 123456789:§", "x-y" + RANDOM),
    ("server --password § --port 80", "letmein"),
    ("server --db-password=§ --port 80", "letmein"),
    ("server --password '§' --port 80", "two words"),
    ("cloudflared tunnel run --token §", "abcdef"),
    ("java -Dspring.datasource.password=§ -jar app.jar", "letmein"),
    ("redis-server --requirepass § --port 6379", "redis"),
    ("mysqladmin ping -h db -uroot -p§", "root"),
    ("mariadb -p§ -e 'select 1'", "root"),
    ("redis-cli -h cache -a § ping", "redis"),
    ("mosquitto_sub -u ha -P § -p 1883", "letmein"),
    ("mongosh -u root -p § --eval ping", "letmein"),
    ("curl -fsu admin:§ http://web:8080/", "admin"),
    ("curl --user 'admin:§' http://web/", "admin"),
    ("curl -H 'X-Api-Key: §' http://web/", "abc123"),
    ("curl -H 'X-Api-Key: §' http://web/", "abcdefghijklmnopq"),
    ("addr=nas,username=me,password=§,uid=1000", "let,mein"),
    ('{"user":"app","password":"§","port":5432}', 'a \\" b'),
    ('{"password":§,"port":5432}', "123456"),
    ('{"msg":"{\\"apiKey\\":\\"§\\"}"}', "letmein"),
    ("{'client_secret': '§'}", "letmein"),
    ("  password: §", "postgres"),
    ("db_password = §", "postgres"),
    ("db_password      = §", "postgres"),
    ("[password] => §", "letmein"),
    ("DB_PASSWORD=§", "pa$$w0rd)x"),
    ("Authorization: Bearer §", "abc"),
    ('"Authorization":["Basic §"]', "YTpi"),
    ("Authorization: §", "abc123"),
    ("Cookie: §", "sid=abc; theme=dark"),
    ("STATEMENT: ALTER USER app WITH PASSWORD '§';", "letmein"),
    ("GENERATED ROOT PASSWORD: §", "ieQu4ahf"),
    ("A temporary password is provided for this session: §", "Kx7bQm2Zt"),
    ("my password is § so why does it fail?", "hunter2"),
    ("Password for admin: §", "S3cr3t!x"),
    ("token § rejected", "abcd1234efgh"),
    ("AUTH §", "hunter2x"),
    ("DB_PASSWORD= §", "abc123x"),
    ("next=%2Flogin%3Fpassword%3D§%26user", "letmein"),
    ('{"name":"DB_PASSWORD","value":"§"}', "letmein"),
    ("serve --basic-auth=§", "admin:admin"),
    ("smbclient //nas/media -U me%§", "letmein"),
    ("peer §", "q7Zr2LxW9vKd4TnB8sYc/MhF6gJp3AeU+d2rYUIgJBg="),
    ("<ApiKey>§</ApiKey>", "abcdef"),
    ("got §.", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl"),
    ("using §", "ghp_" + RANDOM),
    ("using §", "AKIA" + "IOSFODNN7EXAMPLE"),
    ("using §", RANDOM),
    ("§", "hf_" + RANDOM[:16]),
    ("§", "ä" + RANDOM[1:]),
    ("admin:§,other", "$apr1$H6uskkkW$IgXLP6ewTrSuBkTrqE8wj/"),
    ("admin:§", "$$2y$$05$$abcdefghijklmnopqrstuv"),
    ("hash §", "$argon2id$v=19$m=65540,t=3,p=4$c2FsdA$aGFzaA"),
    ("-----BEGIN RSA PRIVATE KEY-----§-----END RSA PRIVATE KEY-----", "\nMIIEowIBAAKCAQEA\nabcd==\n"),
]
EVIDENCE = [
    "app exited after logging: “couldn't fetch token: invalid_grant”",
    "app exited after logging: “DB_PASSWORD: missing”",
    "app exited after logging: “cannot log in with password=[redacted]”",
    "couldn't fetch token: invalid_grant",
    "failed to refresh access_token: unauthorized_client: the client is disabled",
    "cannot read secret: RESOURCE_NOT_FOUND.",
    'FATAL: password authentication failed for user "postgres"',
    "Access denied for user 'root'@'172.18.0.3' (using password: YES)",
    "open /run/secrets/db_password: no such file or directory",
    "POSTGRES_PASSWORD_FILE=/run/secrets/db_password",
    "Error: Database is uninitialized and superuser password is not specified.",
    "KeyError: 'DB_PASSWORD'",
    "DB_PASSWORD: variable is not set",
    "DB_PASSWORD= DB_HOST=db",
    "error: invalid token: signature has expired",
    "SyntaxError: Unexpected token: '}'",
    "invalid password: too short",
    "refresh token: oauth2: cannot fetch token: 401 Unauthorized",
    "failed to load secrets: EACCES",
    "set DB_PASSWORD or --password to continue",
    "NOAUTH Authentication required.",
    "WRONGPASS invalid username-password pair or user is disabled.",
    "fe_sendauth: no password supplied",
    "dial tcp: lookup auth:9091: no such host",
    "connect to secret-store:8200 refused",
    "postgres://app@db:5432/app",
    "http://registry:5000/@scope/package",
    "GET http://web:8080/users/me@example.org",
    "GET http://web:8080/img/logo@2x.png",
    "pull http://registry:5000/app@sha256:3f786850",
    "docker://registry:5000/app@sha256:3f786850",
    "redis:7@sha256:3f786850",
    "postgres://db:5432/app?user=me@server",
    "smtp://mail:587?from=me@example.org",
    "git@example.org:me/repo.git",
    '{"url":"redis://cache:6379","mail":"me@example.org"}',
    '{"url":"http://web:${PORT}","mail":"me@example.org"}',
    '{"url":"http://web:undefined","mail":"me@example.org"}',
    '"redis://cache:6379","me@example.org is away"',
    '<a href="http://web:8080">me@example.org</a>',
    "htpasswd -c /etc/nginx/users admin",
    "htpasswd: cannot create file /etc/nginx/users",
    "openssl passwd -stdin < file",
    "USER=1000:1000 APP_USER=www-data:www-data CADDY_ADMIN=localhost:2019",
    "missing secret: DB_PASSWORD",
    "could not read password: EOF",
    "loading secret: open /run/secrets/db: permission denied",
    "error fetching credentials: NoCredentialProviders: no valid providers",
    "proxy_pass http://app:3000;",
    "duplicate key: users_email_key",
    'cannot load certificate key "/etc/ssl/private/site.key"',
    "ssl_key=/etc/ssl/private/site.key",
    "PWD=/app uid=1000 gid=1000",
    "max_tokens=512 token_ttl=3600 auth_method=trust",
    "image@sha256:" + "3f786850e387550f" * 4,
    "container " + "9a0de0cc29afe135" * 4,
    "request 5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278 failed",
    "at org.spring.AbstractAutowireCapableBeanFactory2.createBean(Factory.java:517)",
    "System.IO.IOException in XMLHttpRequestEventTargetIOHandler",
    "/media/The.Show.S01E02.1080p.WEB-DL.x264-GROUP/The_Show_S01E02_1080p_WEB-DL_x264-GROUP.mkv",
    "mysql -h db -P3306 --protocol tcp",
    "docker run --name mysql -p 3306:3306 mysql",
    "docker run --name mongo -p 27017:27017 mongo",
    'redis-cli -a "$REDIS_PASSWORD" ping',
    "psql --no-password app",
    "docker login --password-stdin registry",
    "POST /api/webhook/front-door-bell 200",
    "task sk-learn-model-training finished",
]


@pytest.mark.parametrize(("line", "secret"), LEAKS)
def test_masks_exactly_the_secret(line, secret):
    assert Redactor().redact(line.replace("§", secret)) == line.replace("§", MASK)


@pytest.mark.parametrize("line", [line.replace("§", MASK) for line, _ in LEAKS] + EVIDENCE)
def test_keeps_evidence_and_what_is_already_redacted(line):
    assert Redactor().redact(line) == line


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("POSTGRES_PASSWORD", "postgres"),
        ("PGPASSWORD", "two words"),
        ("SMTPPASS", "x"),
        ("ENCRYPTIONKEY", "x"),
        ("SLACK_HOOK", "T000/B000/XXXX"),
        ("MYSQL_PWD", "root"),
        ("SMTP_PASS", "x"),
        ("DB_PASS", "/starts-with-a-slash"),
        ("DB_PASS", "$UPERSECRET1"),
        ("WEBPASSWORD", "1234"),
        ("SECRET_KEY_BASE", "abc"),
        ("APP_KEY", "base64:abc="),
        ("SONARR__AUTH__APIKEY", "abc"),
        ("homepage.widget.key", "abc"),
        ("NEO4J_AUTH", "neo4j/neo4j"),
        ("REDISCLI_AUTH", "letmein"),
        ("INNOCENT", RANDOM),
        ("INNOCENT", "3f786850e387550fdab836ed7e6dc881"),
        ("INNOCENT", "k3j9x0q2m8v7b1n4z6c5l0p9w2e8"),
    ],
)
def test_masks_secret_settings(name, value):
    assert Redactor().redact_setting(name, value) == MASK


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DB_HOST", "immich_postgres"),
        ("TOKEN_SERVER", "auth.example.org"),
        ("BYPASS", "lan"),
        ("PUID", "1000"),
        ("DB_PASSWORD", ""),
        ("DB_PASSWORD_FILE", "/secrets/Db1"),
        ("FILE__PASSWORD", "/run/secrets/db"),
        ("ALLOW_EMPTY_PASSWORD", "yes"),
        ("POSTGRES_HOST_AUTH_METHOD", "scram-sha-256"),
        ("TOKEN_URL", "https://auth.example.org/token"),
        ("KEYCLOAK_ADMIN", "admin"),
        ("TLS_KEY", "/certs/site.key"),
        ("PYTHON_SHA256", "3f786850e387550f" * 4),
        ("TZ", "America/Los_Angeles"),
        ("JAVA_OPTS", "-XX:+UseG1GC"),
        ("ConnectionMode", "ReadWriteCreateIfMissing"),
        ("traefik.http.routers.secret-app.rule", "Host(`app.example.org`)"),
        ("traefik.http.routers.app.middlewares", "auth@docker"),
        ("traefik.http.services.app.loadbalancer.passhostheader", "true"),
    ],
)
def test_keeps_other_settings(name, value):
    assert Redactor().redact_setting(name, value) == value


@pytest.mark.parametrize(
    ("name", "user", "rest"),
    [("ADMIN_LOGIN", "admin:", ""), ("SFTP_USERS", "bob:", ":1001"), ("USER", "bob;", ";1000")],
)
def test_masks_and_learns_the_password_of_an_account(name, user, rest):
    assert Redactor().redact_setting(name, f"{user}pass123{rest}") == user + MASK
    assert "pass123" in secrets_in_setting(name, f"{user}pass123{rest}")


def test_masks_the_generated_part_of_an_address_in_a_setting():
    redacted = Redactor().redact_setting("NOTIFY", f"https://ntfy.example.org/{RANDOM[:18]}")
    assert redacted == f"https://ntfy.example.org/{MASK}"


secrets = st.text(string.ascii_letters + string.digits + "!#%&+/:=@^_- ", min_size=5, max_size=40).map(
    "k9{}Z".format
)
prose = st.text(string.ascii_lowercase + " .,", max_size=30)


def knowing(*learned):
    redactor = Redactor()
    for secret in learned:
        redactor.learn(secret)
    return redactor


@given(secrets, prose, prose)
def test_a_learned_secret_is_masked_in_every_form(secret, before, after):
    for form in (
        secret,
        quote(secret, safe=""),
        quote_plus(secret),
        base64.b64encode(secret.encode()).decode(),
    ):
        assert form not in knowing(secret).redact(before + form + after)


@given(secrets, prose)
def test_a_learned_secret_is_masked_inside_longer_base64(secret, user):
    assert MASK in knowing(secret).redact(base64.b64encode(f"{user}:{secret}\n".encode()).decode())


@given(secrets, prose, prose)
def test_fingerprints_mask_a_secret_without_holding_it(secret, before, after):
    fingerprints = knowing(secret).fingerprints()
    other = Redactor()
    other.learn_fingerprints(fingerprints)
    assert secret not in repr(fingerprints)
    assert secret not in other.redact(f"{before} ({secret}) {after}")


def test_a_line_is_judged_by_its_own_digits_after_one_that_differs_only_in_them():
    redactor = Redactor()
    redactor.learn("pear-73-wagon")
    for harmless, leaking, secret in [
        ("next=password%4Dhunter", "next=password%3Dhunter", "hunter"),
        ("using pear-74-wagon", "using pear-73-wagon", "pear-73-wagon"),
        ("password=1", "password=7", "7"),
    ]:
        assert redactor.redact(harmless) == harmless
        assert redactor.redact(leaking) == leaking.replace(secret, MASK)


def test_fingerprints_are_salted():
    assert knowing("hunter2").fingerprints()[0].digest != knowing("hunter2").fingerprints()[0].digest


def test_overlapping_secrets_leave_no_remainder():
    assert knowing("abc123def", "3def456ghi").redact("x abc123def456ghi y") == f"x {MASK} y"


@pytest.mark.parametrize("ordinary", ["postgres", "admin", "5432", "Password", "", "redacted"])
def test_an_ordinary_password_is_not_masked_everywhere(ordinary):
    line = f"role {ordinary} does not exist"
    assert knowing(ordinary).redact(line) == line


@given(st.text())
def test_any_text_can_be_redacted_twice(text):
    once = knowing("hunter2").redact(text)
    assert knowing("hunter2").redact(once) == once
