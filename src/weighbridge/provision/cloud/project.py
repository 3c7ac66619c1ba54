"""The kit's own project in a cloud, with its user, quota and security group. Run as an administrator.

A project or user of the same name that the kit did not make is neither used nor removed.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, cast

import openstack
from keystoneauth1.exceptions import Unauthorized
from openstack.connection import Connection

from ...errors import WeighbridgeError, cloud_errors
from ...model.names import CAMPAIGN_FLAVORS

MARK = "Made by Weighbridge; `weighbridge down` removes it."
DOMAIN = "default"


class Project:
    def __init__(self, cloud: Connection, name: str, dry: bool) -> None:
        self.cloud, self.name, self.dry = cloud, name, dry
        self.identity = cast(Any, cloud.identity)  # typed as v2 or v3, and v2 is gone
        self.changes: list[str] = []
        self.project: Any = self._own("project", self.identity.projects)
        self.user: Any = self._own("user", self.identity.users)
        self.has_groups = cloud.network.find_extension("security-group") is not None

    def _own(self, kind: str, listing: Callable) -> Any:
        found = next(iter(listing(name=self.name, domain_id=DOMAIN)), None)
        if found and found.description != MARK:
            raise WeighbridgeError(f"The {kind} {self.name} is not the kit's. Choose another testbed_name.")
        return found

    def _do(self, what: str, action: Callable[[], Any]) -> Any:
        self.changes.append(what)
        return None if self.dry else action()

    def make(self, password: str, quota: dict[str, Any], allowed_from: Sequence[str]) -> None:
        identity, about = self.identity, {"name": self.name, "domain_id": DOMAIN, "description": MARK}
        self.project = self.project or self._do(
            f"make the project {self.name}", lambda: identity.create_project(**about)
        )
        is_new = not self.user
        self.user = self.user or self._do(
            f"make the user {self.name}", lambda: identity.create_user(password=password, **about)
        )
        # A campaign reads each VM's host and makes flavors, which Nova allows only to an administrator.
        role = identity.find_role("admin", ignore_missing=False)
        if (
            is_new
            or not self.project
            or not identity.validate_user_has_project_role(self.project, self.user, role)
        ):
            self._do(
                "give that user the role admin in that project",
                lambda: identity.assign_project_role_to_user(self.project, self.user, role),
            )
        elif not self._accepts(password):
            self._do("set that user's password", lambda: identity.update_user(self.user, password=password))
        self._set_quota(quota)
        if self.has_groups:
            self._admit(allowed_from)

    def login(self) -> dict[str, Any]:
        """An entry for clouds.yaml, less the password."""
        config = self.cloud.config.config
        kept = {key: config[key] for key in ("region_name", "interface", "cacert", "verify") if key in config}
        names = {"username": self.name, "project_name": self.name}
        domains = {"user_domain_id": DOMAIN, "project_domain_id": DOMAIN}
        auth = {"auth_url": config["auth"]["auth_url"], **names, **domains}
        return {key: value for key, value in kept.items() if value not in (None, "")} | {
            "api_timeout": 120,
            "auth": auth,
        }

    def _accepts(self, password: str) -> bool:
        login = self.login()
        login["auth"]["password"] = password
        try:
            Connection(**login).session.get_token()
        except Unauthorized:
            return False
        return True

    def _set_quota(self, quota: dict[str, Any]) -> None:
        now = self.project and self.cloud.compute.get_quota_set(self.project.id)
        # A cloud that enforces no quota reports -1 whatever is set.
        if not now or any(now[key] not in (wanted, -1) for key, wanted in quota.items()):

            def update() -> None:
                self.cloud.compute.update_quota_set(self.project.id, **quota)
                if self.cloud.network.find_extension("quotas"):
                    limits = {"ports": 2 * quota["instances"]}
                    if self.cloud.network.find_extension("router"):
                        limits["floating_ips"] = quota["instances"]
                    self.cloud.network.update_quota(self.project.id, **limits)

            self._do(f"set the project's quota to {quota}", update)

    def _admit(self, sources: Sequence[str]) -> None:
        network = self.cloud.network
        group = self.project and next(
            network.security_groups(name=self.name, project_id=self.project.id), None
        )
        group = group or self._do(
            f"make the security group {self.name}",
            lambda: network.create_security_group(name=self.name, project_id=self.project.id),
        )
        rules = group.security_group_rules if group else []
        present = {rule["remote_ip_prefix"]: rule["id"] for rule in rules if rule["direction"] == "ingress"}
        wanted = {source if "/" in source else f"{source}/32" for source in sources}
        for source in sorted(wanted - present.keys()):
            rule = {"direction": "ingress", "ether_type": "IPv4", "remote_ip_prefix": source}
            self._do(
                f"let {source} reach the guests",
                lambda rule=rule: network.create_security_group_rule(  # type: ignore[misc]
                    security_group_id=group.id, project_id=self.project.id, **rule
                ),
            )
        for source in present.keys() - wanted:
            self._delete(f"the rule for {source}", network.delete_security_group_rule, present[source])

    def remove(self) -> None:
        cloud = self.cloud
        if self.project:
            self._empty(self.project.id)
        for flavor in list(cloud.compute.flavors()):
            if flavor.name.startswith((f"{self.name}.", f"{CAMPAIGN_FLAVORS}{self.name}.")):
                self._delete(f"the flavor {flavor.name}", cloud.compute.delete_flavor, flavor)
        for aggregate in list(cloud.compute.aggregates()):
            if self.name in (aggregate.metadata or {}):  # left by a confined campaign that was killed
                self._delete(
                    f"the key {self.name} of the aggregate {aggregate.name}",
                    lambda each: cloud.compute.set_aggregate_metadata(each, {self.name: None}),
                    aggregate,
                )
        if self.user:
            for key in list(cloud.compute.keypairs(user_id=self.user.id)):
                self._delete(
                    f"the key pair {key.name}",
                    lambda each: cloud.compute.delete_keypair(each, user_id=self.user.id),
                    key,
                )
            self._delete(f"the user {self.name}", self.identity.delete_user, self.user)
        if self.project:
            self._delete(f"the project {self.name}", self.identity.delete_project, self.project)

    def _empty(self, project: str) -> None:
        compute, network, image = self.cloud.compute, self.cloud.network, self.cloud.image

        def own(listed: Any, owner: str = "project_id") -> list[Any]:
            """An API ignores a filter that it does not know, and an administrator sees everything."""
            return [each for each in listed if each[owner] == project]

        servers = own(compute.servers(all_projects=True, project_id=project))
        for server in servers:
            self._delete(f"the VM {server.name}", compute.delete_server, server)
        for server in [] if self.dry else servers:
            compute.wait_for_delete(server, wait=300)
        if network.find_extension("router"):
            for address in own(network.ips(project_id=project)):
                self._delete(f"the floating IP {address.floating_ip_address}", network.delete_ip, address)
        for group in own(network.security_groups(project_id=project)) if self.has_groups else []:
            self._delete(f"the security group {group.name}", network.delete_security_group, group)
        for each in own(image.images(owner=project), "owner"):
            self._delete(f"the image {each.name}", image.delete_image, each)
        self._delete("the project's quota", compute.revert_quota_set, project)
        if network.find_extension("quotas"):
            self._delete("the project's network quota", network.delete_quota, project)

    def _delete(self, what: str, delete: Callable[[Any], Any], resource: Any) -> None:
        self._do(f"remove {what}", lambda: delete(resource))


def bring_to(
    check_mode: bool,
    name: str,
    state: Literal["present", "absent"] = "present",
    password: str = "",
    quota: dict | None = None,
    allowed_from: Sequence[str] = (),
) -> dict:
    with cloud_errors("This needs an administrator's entry in clouds.yaml, and the cloud says"):
        project = Project(openstack.connect(api_timeout=120), name, check_mode)
        if state == "absent":
            project.remove()
        elif password and quota:
            project.make(password, quota, allowed_from)
        else:
            raise WeighbridgeError("A project needs a password and a quota.")
    return {"steps": project.changes, "login": project.login()}
