"""What the collection's modules and filters do. Each module in plugins/ only names a function from here.

Ansible copies this package to the host, so it uses relative imports and, but for openstacksdk in `cloud`, the
standard library alone. A function's parameters are its module's options, and it returns the module's result.
"""
