"""Going back to a policy that the playbook has already checked and confirmed in this campaign.

On the quick installer's lab that is one file and a restart, in a third of the playbook's time.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from pathlib import Path
from shlex import quote

from weighbridge.workloads.guest import CommandError, through

# As the role `scheduler` installs it there.
_FILE = "/etc/nova/nova-scheduler.conf.d/policy.conf"
_SWITCH = f"""
cp -p {_FILE} {_FILE}.partial
printf %s "$settings" >{_FILE}.partial
mv {_FILE}.partial {_FILE}
systemctl restart nova-scheduler
run=$(systemctl show --value --property=InvocationID nova-scheduler)
for _ in $(seq 300); do
    journalctl --output=cat "_SYSTEMD_INVOCATION_ID=$run" | grep -q 'Starting scheduler node' && exit
    sleep 0.2
done
exit 1
"""
_TIMEOUT_S = 300


class Recall:
    """Whatever fails here is left to the playbook, which finds the cause and rolls back."""

    def __init__(self, logins: Sequence[Sequence[str]], confirmed: Path) -> None:
        """`confirmed` is where the playbook keeps the settings that it last confirmed."""
        self._logins = logins
        self._confirmed = confirmed
        self._known: dict[Hashable, tuple[list[str], str]] = {}

    def remember(self, switch: Hashable) -> None:
        with suppress(CommandError):
            files = [
                through(ssh, f"cat {_FILE}").run("reading the policy", _TIMEOUT_S) for ssh in self._logins
            ]
            self._known[switch] = files, self._confirmed.read_text()

    def forget(self) -> None:
        self._known.clear()

    def repeat(self, switch: Hashable) -> bool:
        if switch not in self._known:
            return False
        files, confirmed = self._known[switch]
        try:
            for ssh, text in zip(self._logins, files, strict=True):
                through(ssh, f"settings={quote(text)}{_SWITCH}").run("switching the policy", _TIMEOUT_S)
        except CommandError:
            return False
        self._confirmed.write_text(confirmed)
        return True
