"""Makes a cloud's images and networks match a declaration. A mark tells the kit's own from all others."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from openstack.connection import Connection
from openstack.exceptions import raise_from_response

TAG = "weighbridge-declared"


@dataclass
class Resources:
    cloud: Connection
    prune: bool
    steps: list[tuple[str, Callable[[], Any]]] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)

    def images(self, declared: dict[str, dict]) -> None:
        glance = self.cloud.image
        live = list(glance.images(owner=self.cloud.current_project_id))
        for name, wanted, own in self._matched("image", declared, live, glance.delete_image):
            if not (file := Path(wanted["file"]).expanduser()).is_file():
                self.refusals.append(f"image {name}: {file} is not a file")
                continue
            properties = {key: str(value) for key, value in wanted.get("properties", {}).items()}
            current = next((each for each in own if _holds(each, file, wanted)), None)
            if not current:
                upload = partial(self._upload, name, file, wanted, properties)
                self.steps.append((f"image {name}: upload {file}", upload))
            elif changed := self._differing(current, properties):
                words = ", ".join(f"set {key}={value}" for key, value in changed.items())
                self.steps.append((f"image {name}: {words}", partial(self._set, current.id, changed)))
            for each in own:
                if each is not current:
                    self.steps.append(
                        (f"image {name}: delete the old one", partial(glance.delete_image, each))
                    )

    def networks(self, declared: dict[str, dict]) -> None:
        neutron = self.cloud.network
        live = list(neutron.networks())
        for name, wanted, own in self._matched("network", declared, live, neutron.delete_network):
            subnets = [each.cidr for each in neutron.subnets(network_id=own[0].id)] if own else []
            vlan = own[0].provider_segmentation_id if own and own[0].provider_network_type == "vlan" else None
            if own and (subnets not in ([], [wanted["subnet"]]) or vlan != wanted.get("vlan")):
                self.refusals.append(
                    f"network {name}: it has {', '.join(subnets)} on VLAN {vlan or 'none'}, which Neutron "
                    "cannot change; declare it under another name"
                )
            elif not subnets:
                make = partial(self._make_network, name, wanted, own)
                self.steps.append((f"network {name}: create with {wanted['subnet']}", make))

    def _matched(
        self, kind: str, declared: dict, live: list, delete: Callable
    ) -> Iterator[tuple[str, dict, list]]:
        """Each declared one with its live namesakes. What is no longer declared is dealt with here."""
        for each in live:
            if _is_own(each) and each.name not in declared:
                if self.prune:
                    self.steps.append((f"{kind} {each.name}: delete", partial(delete, each)))
                else:
                    self.left.append(f"{kind} {each.name}: no longer declared; --prune deletes it")
        for name, wanted in declared.items():
            named = [each for each in live if each.name == name]
            if all(map(_is_own, named)):
                yield name, wanted, named
            else:
                self.refusals.append(f"{kind} {name}: one that the kit did not make has that name")

    def _differing(self, image: Any, properties: dict[str, str]) -> dict[str, str]:
        # The SDK renames and converts some properties, so they are read and written as Glance has them.
        raise_from_response(answer := self.cloud.image.get(f"/images/{image.id}"))
        return {key: value for key, value in properties.items() if answer.json().get(key) != value}

    def _set(self, image_id: str, properties: dict[str, str]) -> None:
        patch = [{"op": "add", "path": f"/{key}", "value": value} for key, value in properties.items()]
        headers = {"Content-Type": "application/openstack-images-v2.1-json-patch"}
        raise_from_response(self.cloud.image.patch(f"/images/{image_id}", json=patch, headers=headers))

    def _upload(self, name: str, file: Path, wanted: dict, properties: dict[str, str]) -> None:
        image = self.cloud.image.create_image(
            name,
            filename=str(file),
            disk_format=wanted.get("disk_format", "qcow2"),
            container_format="bare",
            tags=[TAG],
            allow_duplicates=True,
        )
        if properties:
            self._set(image.id, properties)

    def _make_network(self, name: str, wanted: dict, own: list) -> None:
        neutron = self.cloud.network
        provider = {
            "network_type": "vlan",
            "physical_network": "physnet1",
            "segmentation_id": wanted.get("vlan"),
        }
        on_vlan = {f"provider_{key}": value for key, value in provider.items() if "vlan" in wanted}
        network = (
            own[0] if own else neutron.create_network(name=name, shared=True, description=TAG, **on_vlan)
        )
        neutron.create_subnet(
            name=name,
            network_id=network.id,
            cidr=wanted["subnet"],
            ip_version=4,
            is_dhcp_enabled=False,
            gateway_ip=None,
            allocation_pools=[wanted["pool"]],
        )


def _is_own(resource: Any) -> bool:
    """A network's mark is its description, since Neutron takes tags only in a second call."""
    return TAG in (*resource.tags, getattr(resource, "description", ""))


def _holds(image: Any, file: Path, wanted: dict) -> bool:
    if (image.status, image.disk_format) != ("active", wanted.get("disk_format", "qcow2")):
        return False
    with file.open("rb") as content:
        return bool(hashlib.file_digest(content, image.hash_algo).hexdigest() == image.hash_value)
