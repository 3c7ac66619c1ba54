---
argument_specs:
  main:
    short_description: Unpack and compile the fetched archive in a guest that has gcc, make and perl
    options:
      unixbench_cache_dir: &cache {type: path, required: true, description: A folder on this machine for archives.}
      unixbench_sha256: &checksum {type: str, description: "The archive's SHA-256; by default, that of release 5.1.3."}
      unixbench_dir: {type: path, default: /opt/unixbench, description: Gets the folder UnixBench.}
  fetch:
    short_description: Fetch the archive to this machine, unless it is there, and check it
    options:
      unixbench_cache_dir: *cache
      unixbench_sha256: *checksum
      unixbench_source: {type: str, description: "A URL or an absolute path; by default, release 5.1.3 at GitHub."}
