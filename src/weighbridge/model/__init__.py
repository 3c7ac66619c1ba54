"""The one description of a testbed, for Ansible and for Python alike.

Ansible imports this package as a part of the collection, so it uses relative imports and the standard library
alone.
"""
