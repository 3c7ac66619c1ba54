"""Reads a policy that is given as a name, a policy file or a nova.conf. See docs/own-policies.md."""

import base64
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from nova_loadaware import own_settings, policies
from nova_loadaware.options import GROUP, Settings, typed
from nova_loadaware.policies import WITH_FILTER, WITH_REBALANCER, Definition
from weighbridge.errors import InputError, file_errors
from weighbridge.inputs import DOCUMENT_MB, read_bytes, read_text
from weighbridge.user_model import UserModel
from weighbridge.workloads import files

SECTION = "filter_scheduler"
AS_RUN = "as-run"
PACKAGE_MB = 5
_NOVAS_SECTIONS = (SECTION, "metrics")
# Stands in for the cloud's options, so that a policy is refused here only for what no cloud could take.
_FITS_ANY_OPTION = {"sample_interval": "1", "max_sample_age": "1e9"}


def _joined(value: Any) -> Any:
    return ",".join(map(str, value)) if isinstance(value, list) else value


def _listed(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _plain_name(name: str) -> str:
    if name != _name_after(name):
        raise ValueError("must begin with a letter or a digit, and hold only those, spaces and . _ + -")
    return name


Text = Annotated[str, BeforeValidator(_joined), Field(pattern=r"^[^\x00-\x1f\x85\u2028\u2029]*$")]
Word = Annotated[str, Field(pattern=r"^\w+$")]
Classes = Annotated[list[Annotated[str, Field(pattern=r"^\w+(\.\w+)*$")]], BeforeValidator(_listed)]


class PolicyFile(UserModel):
    format: Literal[1]
    kind: Literal["policy"]
    name: Annotated[str, AfterValidator(_plain_name)] = Field(default="", max_length=100)
    description: str = ""
    extends: str = "nova-default"
    weighers: Classes = Field(default=[])
    filters: Classes = Field(default=[])
    package: str = ""
    nova: dict[Word, dict[Word, Text]] = Field(default={})
    options: dict[str, Text] = Field(default={})


def load(stated: str, beside: Path = Path()) -> str | Definition:
    """A built-in policy stays its name. A file is read, and its classes are tried."""
    policy = _read(stated, beside, ())
    if isinstance(policy, Definition):
        check(policy, beside / stated)
    return policy


def name_of(policy: str | Definition) -> str:
    return policy if isinstance(policy, str) else policy.name


def name_with(name: str, values: Mapping[str, str]) -> str:
    return f"{name}[{' '.join(f'{option}={value}' for option, value in values.items())}]" if values else name


def extended(
    policy: str | Definition,
    name: str,
    options: Mapping[str, str] | None = None,
    nova: Mapping[str, Mapping[str, str]] | None = None,
) -> Definition:
    base, nova = policies.parse(policy).definition, nova or {}
    sections = {each: {**base.nova.get(each, {}), **nova.get(each, {})} for each in {**base.nova, **nova}}
    for option in {"enabled_filters", "available_filters"} & nova.get(SECTION, {}).keys():
        sections[SECTION][option] = ",".join([*base.listed(option), nova[SECTION][option]])
    return replace(base, name=name, options={**base.options, **(options or {})}, nova=sections)


def check_options(options: Mapping[str, str]) -> Settings:
    """Raises ValueError."""
    # A policy is copied into results, and reads load from the cloud's own Prometheus.
    if own := [name for name in options if name.startswith("prometheus_")]:
        raise ValueError(f"{own[0]} belongs in the inventory")
    return Settings(**typed({**_FITS_ANY_OPTION, **options}))


def check(definition: Definition, where: object) -> None:
    with warnings.catch_warnings(record=True):  # the deprecations in Nova's libraries are not the user's
        from nova_loadaware.rehearsal import rehearse
    try:
        rehearse(policies.parse(definition), check_options(definition.options))
    except ValueError as error:
        raise InputError(f"{where}: {error}") from error


def _read(stated: str, beside: Path, within: tuple[Path, ...]) -> str | Definition:
    bare, added = policies.split(stated)
    if bare in policies.NAMES:
        return stated
    if not (path := beside / Path(bare).expanduser()).is_file():
        if re.search(r"[./]", bare):
            raise InputError(f"{path}: no such policy file")
        raise InputError(
            f"unknown policy {stated!r}: {policies.CHOICES}, or name a policy file or a nova.conf"
        )
    if path.resolve() in within:
        raise InputError(f"{path}: extends itself")
    is_yaml = path.suffix.casefold() in (".yml", ".yaml")
    found = _policy_file(path, (*within, path.resolve())) if is_yaml else _nova_conf(path)
    if policies.split(found.name)[0] in (*policies.NAMES, AS_RUN):
        raise InputError(f"{path}: {found.name} is the name of a built-in policy; give it another")
    filters = found.filters + ["LoadFilter"] * (WITH_FILTER in added)
    found = replace(found, name=found.name + added, filters=filters)
    return with_moves(found) if WITH_REBALANCER in added else found


def with_moves(definition: Definition) -> Definition:
    return replace(definition, extends=definition.extends.replace(WITH_REBALANCER, "") + WITH_REBALANCER)


def _policy_file(path: Path, within: tuple[Path, ...]) -> Definition:
    file = files.read(path, PolicyFile)
    try:
        parent = _read(file.extends, path.parent, within)
    except InputError as error:
        raise InputError(f"{path}: extends: {error}") from error
    nova = {section: in_novas_words(section, options, path) for section, options in file.nova.items()}
    found = extended(parent, file.name or _name_after(path.stem), file.options, nova)
    found = replace(found, weighers=found.weighers + file.weighers, filters=found.filters + file.filters)
    return replace(found, package=_packed(path.parent / file.package, found)) if file.package else found


def _name_after(file_name: str) -> str:
    return re.sub(r"^\W|[^\w .+-]", "_", file_name)


def novas_options() -> dict[str, dict[str, Any]]:
    """By section, and by each name that an option has had in it."""
    with warnings.catch_warnings(record=True):
        from nova.conf.opts import list_opts
    return {
        getattr(group, "name", group): {
            name: option for option in options for name in (*_former_names(option), option.dest)
        }
        for group, options in list_opts()
    }


def _former_names(option: Any) -> list[str]:
    return [each.name for each in option.deprecated_opts if each.name and not each.group]


def in_novas_words(section: str, options: Mapping[str, str], where: object) -> dict[str, str]:
    """As a running scheduler reports them. A section that Nova lacks is for the user's own classes."""
    known = novas_options()
    if section == GROUP or (section in known and section not in _NOVAS_SECTIONS):
        place = "; those go under `options`" * (section == GROUP)
        raise InputError(f"{where}: a policy cannot set Nova's [{section}]{place}")
    spelt = dict(options)
    for name, text in options.items():
        if (option := known.get(section, {}).get(name)) and name != "available_filters":
            try:
                spelt[option.dest] = str(_joined(option.type(spelt.pop(name))))
            except ValueError as error:
                raise InputError(f"{where}: [{section}] {name} cannot be {text!r}: {error}") from error
    return spelt


def scheduling_sections(path: Path) -> dict[str, dict[str, str]]:
    """Of a nova.conf, without its logins."""
    from oslo_config import cfg, iniparser

    read: dict[str, dict[str, list[str]]] = {}
    parser = cfg.ConfigParser(str(path), read)
    try:
        iniparser.BaseParser.parse(parser, read_text(path, DOCUMENT_MB).splitlines())
    except iniparser.ParseError as error:  # its own text would quote the line
        raise InputError(f"{path}, line {error.lineno}: is not a nova.conf: {error.msg}") from None
    if not read:
        raise InputError(f"{path}: has no section, so it is not a nova.conf")
    return own_settings.for_scheduling(read)


def _nova_conf(path: Path) -> Definition:
    stated, known, stock = scheduling_sections(path), novas_options(), policies.Own()
    nova = {
        section: in_novas_words(section, {k: v for k, v in options.items() if k in known[section]}, path)
        for section, options in stated.items()
        if section in _NOVAS_SECTIONS and options
    }
    unstated = {"weight_classes": ",".join(stock.weight_classes), "host_subset_size": "1"}
    return Definition(
        _name_after(path.name),
        nova=nova | {SECTION: unstated | nova.get(SECTION, {})},
        options={name: text for name, text in stated[GROUP].items() if not name.endswith("_dir")},
    )


def _packed(source: Path, definition: Definition) -> str:
    """The packages that its classes are in, and those that it had already. Equal files give equal bytes."""
    tops = {name.partition(".")[0] for name in definition.classes} - {"nova", "nova_loadaware"}
    content = dict(_zipped(base64.b64decode(definition.package), tops)) if definition.package else {}
    try:
        with file_errors(source):
            found = _in_folder(source, tops) if source.is_dir() else _zipped(read_bytes(source), tops)
            inherited, size = len(content), 0
            for name, data in found:
                content[name] = data
                if (size := size + len(data)) > PACKAGE_MB * 1e6:
                    raise InputError(f"{source}: its classes' packages hold over {PACKAGE_MB} MB, the limit")
    except zipfile.BadZipFile:
        raise InputError(f"{source}: a package must be a folder or a wheel") from None
    if len(content) == inherited and not size:
        wanted = " or ".join(sorted(tops)) or "that `weighers` or `filters` names"
        raise InputError(f"{source}: holds no Python package {wanted}")
    # Without an entry for each folder, a package that has no __init__.py is not found in a zip.
    content |= {f"{folder}/": b"" for name in content for folder in Path(name).parents[:-1]}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name in sorted(content):
            zipped.writestr(zipfile.ZipInfo(name), content[name], zipfile.ZIP_DEFLATED)
    return base64.b64encode(archive.getvalue()).decode()


def _is_wanted(name: Path, tops: set[str]) -> bool:
    is_litter = any(part.startswith((".", "__pycache__")) for part in name.parts)
    return name.parts[0].removesuffix(".py") in tops and not is_litter


def _zipped(content: bytes, tops: set[str]) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for entry in archive.infolist():
            if not entry.is_dir() and _is_wanted(Path(entry.filename), tops):
                yield entry.filename, archive.open(entry).read(int(PACKAGE_MB * 1e6) + 1)


def _in_folder(folder: Path, tops: set[str]) -> Iterator[tuple[str, bytes]]:
    """The folder is a project that holds the package, or the package itself."""
    folder = folder.resolve()
    for top in sorted(tops):
        places = (folder / top, folder / f"{top}.py", folder / "src" / top, *[folder] * (folder.name == top))
        if found := next(filter(Path.exists, places), None):
            for path in filter(Path.is_file, [found, *sorted(found.rglob("*"))]):
                if _is_wanted(name := path.relative_to(found.parent), tops):
                    yield str(name), read_bytes(path, PACKAGE_MB)
