"""A container of the fake Docker engine, in each of the shapes that the API gives it."""

import hashlib
import struct
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import takewhile

NEVER = "0001-01-01T00:00:00Z"
HOST_MEMORY = 16 << 30
LOG_ENTRY_BYTES = 16 << 10


def stamp(moment):
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f000Z")


@dataclass
class FakeContainer:
    name: str
    image: str = "busybox:latest"
    project: str | None = None
    service: str | None = None
    state: str = "running"
    exit_code: int = 0
    health: str | None = None
    health_test: list[str] = field(default_factory=lambda: ["CMD", "true"])
    health_output: str = ""
    error: str = ""
    start_status: int = 500
    """With which a start is refused, if it has an `error`."""
    oom_killed: bool = False
    restart_count: int = 0
    env: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    command: list[str] = field(default_factory=lambda: ["sh"])
    ports: dict[int, int] = field(default_factory=dict)
    """Host port to container port."""
    volumes: dict[str, str] = field(default_factory=dict)
    logs: list = field(default_factory=list)
    """Each a line, or a pair of a time and a line."""
    tty: bool = False
    log_driver: str = "json-file"
    memory: int = 50 << 20
    memory_limit: int = 0
    cpu_percent: float = 1.0
    network_mode: str = "bridge"
    wedged: bool = False
    """Listed, but any request about it hangs."""
    started: datetime = field(default_factory=lambda: datetime.now(UTC) - timedelta(hours=2))
    finished: datetime | None = None
    samples: int = 0

    def __post_init__(self):
        self.id = hashlib.sha256(self.name.encode()).hexdigest()
        self.image_id = "sha256:" + hashlib.sha256(self.image.encode()).hexdigest()
        if self.project:
            compose = {"project": self.project, "service": self.service or self.name, "container-number": "1"}
            self.labels = {f"com.docker.compose.{key}": value for key, value in compose.items()} | self.labels

    def status(self):
        health = {None: "", "starting": " (health: starting)"}.get(self.health, f" ({self.health})")
        return {
            "running": f"Up 2 hours{health}",
            "paused": "Up 2 hours (Paused)",
            "exited": f"Exited ({self.exit_code}) 5 minutes ago",
            "restarting": f"Restarting ({self.exit_code}) 5 seconds ago",
        }.get(self.state, self.state.capitalize())

    def _shared(self):
        network = f"{self.project}_default" if self.project else "bridge"
        endpoint = {
            "IPAddress": "172.18.0.2",
            "Aliases": None,
            "DNSNames": [self.name, self.service or self.name],
        }
        mounts = [
            {"Type": "volume", "Name": name, "Destination": at, "RW": True}
            for name, at in self.volumes.items()
        ]
        return {"Id": self.id, "Mounts": mounts, "NetworkSettings": {"Networks": {network: endpoint}}}

    def listed(self):
        ports = [
            {"IP": address, "PrivatePort": inner, "PublicPort": outer, "Type": "tcp"}
            for outer, inner in self.ports.items()
            for address in ("0.0.0.0", "::")
        ]
        return self._shared() | {
            "Names": [f"/{self.name}"],
            "Image": self.image,
            "ImageID": self.image_id,
            "Command": " ".join(self.command),
            "Created": int(self.started.timestamp()),
            "Ports": ports if self.state == "running" else [],
            "Labels": self.labels,
            "HostConfig": {"NetworkMode": self.network_mode},
            "State": self.state,
            "Status": self.status(),
        }

    def inspected(self):
        has_ended = self.finished or self.state in ("exited", "restarting")
        finished = self.finished or datetime.now(UTC) - timedelta(minutes=5)
        state = {
            "Status": self.state,
            "Running": self.state in ("running", "paused", "restarting"),
            "OOMKilled": self.oom_killed,
            "ExitCode": self.exit_code,
            "Error": self.error,
            "StartedAt": NEVER if self.state == "created" else stamp(self.started),
            "FinishedAt": stamp(finished) if has_ended else NEVER,
        }
        config = {
            "Image": self.image,
            "Env": [f"{name}={value}" for name, value in self.env.items()],
            "Cmd": self.command,
            "Entrypoint": None,
            "Labels": self.labels,
            "Tty": self.tty,
            "User": "",
        }
        if self.health:
            failed = int(self.health == "unhealthy")
            now = stamp(datetime.now(UTC))
            probe = {"Start": now, "End": now, "ExitCode": failed, "Output": self.health_output}
            state["Health"] = {"Status": self.health, "FailingStreak": 3 * failed, "Log": [probe]}
            config["Healthcheck"] = {"Test": self.health_test}
        host = {
            "Memory": self.memory_limit,
            "PidsLimit": None,
            "NetworkMode": self.network_mode,
            "RestartPolicy": {"Name": "always" if self.state == "restarting" else "no"},
            "LogConfig": {"Type": self.log_driver, "Config": {}},
            "PortBindings": {
                f"{inner}/tcp": [{"HostIp": "", "HostPort": str(outer)}]
                for outer, inner in self.ports.items()
            },
        }
        return self._shared() | {
            "Name": f"/{self.name}",
            "Created": stamp(self.started),
            "Image": self.image_id,
            "RestartCount": self.restart_count,
            "State": state,
            "Config": config,
            "HostConfig": host,
        }

    def stats(self, cgroup_version):
        """Each sample is one second later than the last, on four cores."""
        if self.state not in ("running", "paused"):
            return {"read": NEVER, "cpu_stats": {"cpu_usage": {"total_usage": 0}}, "memory_stats": {}}
        self.samples += 1
        cache = 10 << 20
        counters, disk = {"inactive_file": cache}, {"read": 4096, "write": 0}
        if cgroup_version == "1":  # There `inactive_file` leaves out nested cgroups.
            counters = {"inactive_file": 0, "total_inactive_file": cache, "cache": 2 * cache}
            disk = {"Read": 4096, "Write": 0, "Sync": 4096, "Async": 0, "Total": 4096}
        return {
            "read": stamp(datetime.now(UTC)),
            "pids_stats": {"current": 3},
            "cpu_stats": {
                "cpu_usage": {"total_usage": int(self.samples * self.cpu_percent * 1e7)},
                "system_cpu_usage": self.samples * 4 * 10**9,
                "online_cpus": 4,
            },
            "precpu_stats": {"cpu_usage": {"total_usage": 0}},
            "memory_stats": {
                "usage": self.memory + cache,
                "stats": counters,
                "limit": self.memory_limit or HOST_MEMORY,
            },
            "blkio_stats": {
                "io_service_bytes_recursive": [{"op": op, "value": value} for op, value in disk.items()]
            },
            "networks": {"eth0": {"rx_bytes": 2048, "tx_bytes": 1024}},
        }

    def log_stream(self, query):
        entries = []
        for line in self.logs:
            written, text = line if isinstance(line, tuple) else (self.started + timedelta(seconds=1), line)
            data = text.encode() + (b"\r\n" if self.tty else b"\n")
            entries += [
                (written, data[at : at + LOG_ENTRY_BYTES]) for at in range(0, len(data), LOG_ENTRY_BYTES)
            ]
        if query.get("tail", "all").isdecimal():
            entries = entries[max(len(entries) - int(query["tail"]), 0) :]
        if until := query.get("until"):
            entries = takewhile(lambda entry: entry[0].timestamp() <= float(until), entries)
        payloads = [
            (f"{stamp(written)} ".encode() if query.get("timestamps") else b"") + data
            for written, data in entries
            if written.timestamp() >= float(query.get("since", 0))
        ]
        return b"".join(data if self.tty else struct.pack(">BxxxL", 1, len(data)) + data for data in payloads)
