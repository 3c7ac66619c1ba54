"""Opening users' files. docs/files.md states the limits."""

from weighbridge.inputs.documents import MOST_LEVELS, MOST_VALUES, Null, read_yaml, survey_yaml, yaml_nodes
from weighbridge.inputs.inventories import inventory_files
from weighbridge.inputs.packing import archive_files, is_archive, read_unpacked, unpack, unpacked_name
from weighbridge.inputs.sizes import DOCUMENT_MB, TABLE_MB, read_bytes, read_text

__all__ = [
    "DOCUMENT_MB",
    "MOST_LEVELS",
    "MOST_VALUES",
    "TABLE_MB",
    "Null",
    "archive_files",
    "inventory_files",
    "is_archive",
    "read_bytes",
    "read_text",
    "read_unpacked",
    "read_yaml",
    "survey_yaml",
    "unpack",
    "unpacked_name",
    "yaml_nodes",
]
