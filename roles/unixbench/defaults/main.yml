---
unixbench_source: https://github.com/kdlucas/byte-unixbench/archive/v5.1.3.tar.gz
unixbench_sha256: 3a6bb00f270a5329682dff20fd2c1ab5332ef046eb54a96a0d7bd371005d31a3
unixbench_dir: /opt/unixbench
