---
# Where the lab's podman looks. Any runc will do, and Debian's conflicts with the packages that bring their own.
lab_hosts_runc_paths: [/usr/sbin/runc, /usr/bin/runc, /usr/local/sbin/runc, /usr/local/bin/runc]
lab_hosts_runtime: "{{ '' if lab_hosts_runc_paths | select('file') | length > 0 else 'runc' }}"
