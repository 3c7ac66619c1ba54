"""Kolla's custom configuration: the user's own, which is never written, with the kit's files added."""

import shutil
from pathlib import Path


def merge(check_mode: bool, folder: Path, added: dict, own: Path | None = None) -> dict:
    """`added` has the source of each file, by its path in `folder`. A file of the user's own wins."""
    files = {Path(name): Path(source) for name, source in added.items()}
    copied, links = {name.parts[0] for name in files}, {}
    for entry in sorted(own.iterdir()) if own and own.is_dir() else ():
        if entry.name in copied:  # Kolla's search for rules would pass over links
            files |= {path.relative_to(entry.parent): path for path in entry.rglob("*") if path.is_file()}
        else:
            links[Path(entry.name)] = entry

    def is_right(path: Path) -> bool:
        name = path.relative_to(folder)
        if path.is_symlink():
            return path.readlink() == links.get(name)
        return path.is_dir() or (name in files and path.read_bytes() == files[name].read_bytes())

    # Without a folder of the user's, this one is Kolla's default, and may hold files made by hand.
    present = [*folder.glob("*"), *(path for top in copied for path in (folder / top).rglob("*"))]
    wrong = [path for path in present if (own or path.relative_to(folder) in files) and not is_right(path)]
    missing = [name for name in (*links, *files) if folder / name in wrong or folder / name not in present]
    for path in () if check_mode else wrong:
        path.unlink()
    for name in () if check_mode else missing:
        (folder / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if name in links:
            (folder / name).symlink_to(links[name])
        else:
            shutil.copyfile(files[name], folder / name)
    return {"changed": bool(wrong or missing)}
