"""Every setting. `make docs` writes the reference from their docstrings."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from platformdirs import user_config_path, user_data_path
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from tonttu.settings import values
from tonttu_adapter.settings import Actions, AdapterSettings

DEFAULT_MODEL = "qwen3.5:4b"
PREFIX = "TONTTU_"
MODEL_VARIABLES = (f"{PREFIX}MODEL", *(f"{PREFIX}MODEL_{number}" for number in range(2, 10)))

Url = Annotated[str, AfterValidator(values.url)]
ContextTokens = Annotated[int, Field(ge=2048)]


class ModelEntry(BaseModel, frozen=True):
    """One model of the list. Its settings are named after `variable`, such as TONTTU_MODEL_2_URL."""

    variable: str = MODEL_VARIABLES[0]
    name: Annotated[str, AfterValidator(values.model_name)]
    url: Annotated[str, AfterValidator(values.api_url)] | None = None
    """The OpenAI-compatible API that serves this model. Unset, Ollama serves it."""
    key: Annotated[SecretStr | None, BeforeValidator(values.api_key)] = None
    """That API's key."""
    context_tokens: ContextTokens | None = None
    """This model's context size, in place of `TONTTU_CONTEXT_TOKENS`."""
    timeout: Annotated[float | None, Field(gt=0, le=300), BeforeValidator(values.seconds)] = None
    """Seconds of silence, up to 300, after which this model is given up on. Unset, 180 for a local model
    and 30 for a remote one."""


class _Given(BaseSettings):
    """Reads no source itself. `load_settings` merges them, since a secret's two forms override each other."""

    model_config = SettingsConfigDict(frozen=True, extra="ignore", validate_default=False)

    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], *_: object, **sources: PydanticBaseSettingsSource
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (sources["init_settings"],)


class EmbeddedAdapter(AdapterSettings, _Given):
    disks: Annotated[dict[str, Path], BeforeValidator(values.json_object)] = Field({}, validate_default=False)


class Settings(_Given):
    telegram_token: SecretStr | None = None
    """The bot's token from @BotFather. Without it, only the terminal is served."""
    telegram_api_url: Url = "https://api.telegram.org"
    """A self-hosted Bot API server. `HTTPS_PROXY` and `NO_PROXY` in the environment apply."""
    owner_ids: Annotated[frozenset[int], BeforeValidator(values.ids)] = frozenset()
    """Numeric Telegram ids, separated by commas. Pairing adds to them."""
    ollama_url: Url = "http://127.0.0.1:11434"
    """Where Ollama is."""
    model: Annotated[str, AfterValidator(values.model_name)] = DEFAULT_MODEL
    """A model that can call tools, or `none`. `TONTTU_MODEL_2` to `_9` are [fallbacks](models.md), and take
    the same settings, as in `TONTTU_MODEL_2_URL`."""
    embedding_model: Annotated[str, AfterValidator(values.model_name)] = "embeddinggemma"
    """The model in Ollama that [searches documents](knowledge.md) by meaning, or `none`. The default applies
    only where the first model is Ollama's."""
    model_entries: dict[str, ModelEntry] = Field(default_factory=dict)
    keep_alive: Annotated[int, BeforeValidator(values.idle_seconds)] = 1800
    """How long an idle model stays in memory: seconds, `30m`, `2h`, `1d` or `forever`."""
    context_tokens: ContextTokens = 8192
    """The context size, at least 2048. A model trained on less gets less."""
    prompt_tokens: Annotated[int, Field(ge=500)] = 1000
    """The budget of a turn's first request, at least 500. More fits more history and tools, and is slower on
    a CPU."""
    actions: Actions = "off"
    """`ask` lets Tonttu make a change after your tap: see [Actions](actions.md)."""
    voice: Annotated[Literal["off", "on"], BeforeValidator(str.lower)] = "off"
    """`on` lets Tonttu hear voice notes and speak: see [Voice](voice.md)."""
    voice_url: Url | None = None
    """The voice sidecar. Unset, Tonttu runs the speech models itself."""
    voice_model: str = "openai/whisper-base"
    """A Whisper model on Hugging Face, or the full path of a folder in faster-whisper's form."""
    voice_speaker: str = "en_US-ljspeech-medium"
    """The Piper voice for its language."""
    voice_keep_seconds: Annotated[int, Field(ge=1, le=86_400)] = 300
    """How long the speech models stay in memory after their last use, up to a day."""
    adapter_url: Url | None = None
    """An adapter elsewhere, such as `http://nas:8765/mcp`. Unset, it runs inside Tonttu."""
    adapter_token: SecretStr | None = None
    """The token that an adapter at `TONTTU_ADAPTER_URL` requires."""
    heartbeat_url: Annotated[SecretStr | None, BeforeValidator(values.url)] = None
    """Called every minute while Tonttu is well: see [checks](checks.md#the-heartbeat)."""
    http_port: Annotated[int | None, BeforeValidator(values.port)] = None
    """The port of the panel and the [API](api.md). Without it, nothing listens."""
    http_bind: Annotated[str, AfterValidator(values.bind_address)] = "127.0.0.1"
    """The address to listen on. `0.0.0.0` lets in other machines."""
    public_url: Annotated[str, AfterValidator(values.origin)] | None = None
    """Where browsers find the panel, such as `https://tonttu.example.com`. Needed for any name but
    `localhost`."""
    trusted_proxies: Annotated[tuple[str, ...], BeforeValidator(values.networks)] = ()
    """The addresses or networks whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed, separated by
    commas."""
    embedded_adapter: EmbeddedAdapter | None = None
    data_dir: Path = Field(default_factory=lambda: user_data_path("tonttu"))
    """The database, with the audit log and conversations. On Linux, `~/.local/share/tonttu` by default."""
    config_dir: Path = Field(default_factory=lambda: user_config_path("tonttu"))
    """The config folder, on Linux `~/.config/tonttu` by default. Set it in the environment."""
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    """`debug`, `info`, `warning` or `error`. Commands other than the service log only errors, unless it is
    `debug`."""

    @property
    def takes_writes(self) -> bool:
        return self.actions == "ask"

    @property
    def web_url(self) -> str | None:
        """Where a browser finds the panel, if it is on."""
        if not self.http_port:
            return None
        host = "127.0.0.1" if self.http_bind == "0.0.0.0" else self.http_bind
        host = f"[{'::1' if host == '::' else host}]" if ":" in host else host
        return self.public_url or f"http://{host}:{self.http_port}"

    @property
    def has_mini_app(self) -> bool:
        """Telegram takes a Mini App's address only with TLS, and refuses a host name of one word."""
        url = urlsplit(self.web_url or "")
        is_one_word = {".", ":"}.isdisjoint(url.hostname or "")
        return bool(self.telegram_token) and url.scheme == "https" and not is_one_word

    @property
    def uses_voice(self) -> bool:
        return self.voice == "on"

    @property
    def database_path(self) -> Path:
        return self.data_dir / "tonttu.db"

    @property
    def uses_model(self) -> bool:
        return self.model.lower() != "none"

    @property
    def uses_embeddings(self) -> bool:
        """Unless one is named, only where the first model is Ollama's: there may be no Ollama otherwise."""
        is_wanted = "embedding_model" in self.model_fields_set or (self.uses_model and not self.models[0].url)
        return is_wanted and self.embedding_model.lower() != "none"

    @property
    def models(self) -> list[ModelEntry]:
        """In the order to ask them."""
        first = {MODEL_VARIABLES[0]: ModelEntry(name=self.model)}
        entries = (first | self.model_entries).values() if self.uses_model else ()
        return [entry for entry in entries if entry.name.lower() != "none"]

    @property
    def secrets(self) -> list[str]:
        """The values that must never be shown."""
        given = [*(value for _, value in self), *(entry.key for entry in self.model_entries.values())]
        given += [value for _, value in self.embedded_adapter or ()]
        return [value.get_secret_value() for value in given if isinstance(value, SecretStr)]
