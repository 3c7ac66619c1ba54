---
# This file, which `up` writes, leads ssh into the lab's network from anywhere on this machine.
ansible_ssh_args: -F /var/lib/weighbridge/{{ testbed_name }}/ssh/config
ansible_python_interpreter: /usr/bin/python3
