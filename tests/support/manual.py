"""The files that a page of the manual tells its reader to write."""

import re


def write_files(page, folder):
    """Such a file is a block of code whose first line is a comment with its path."""
    for name, text in re.findall(r"(?ms)^```\w+\n# ([\w/-]+\.\w+)\n(.*?)^```", page.read_text("utf-8")):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
