---
controllers:
  hosts:
    controller:
      ansible_ssh_args: -F /var/lib/weighbridge/molecule/ssh/config
      ansible_python_interpreter: /usr/bin/python3
