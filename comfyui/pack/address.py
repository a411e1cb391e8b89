"""Where ComfyUI listens."""

import ipaddress
from dataclasses import dataclass

EVERY_INTERFACE = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Address:
    listen: str
    """The value of `--listen`: hosts, separated by commas."""
    port: int
    tls: bool

    @property
    def url(self) -> str:
        """For a program on this machine."""
        hosts = [EVERY_INTERFACE.get(host, host) for host in self._hosts]
        return self._url(next(filter(_is_loopback, hosts), hosts[0]))

    @property
    def public_url(self) -> str | None:
        """For other devices, if they can connect."""
        host = next((host for host in self._hosts if not _is_loopback(host)), None)
        return None if host is None else self._url("THIS-MACHINE" if host in EVERY_INTERFACE else host)

    @property
    def _hosts(self) -> list[str]:
        return [host.strip() for host in self.listen.split(",")]

    def _url(self, host: str) -> str:
        return f"{'https' if self.tls else 'http'}://{f'[{host}]' if ':' in host else host}:{self.port}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
