---
lab_images_requirements: "{{ role_path }}/../../locks/openstack.txt"

# An image's name is the hash of all that goes into it.
lab_images_inputs:
  host: "{{ query('file', 'debian', 'host/build', 'host/entry-point', lab_images_requirements) }}"
  guest: "{{ query('file', 'debian', 'guest/build', 'guest/init') }}"
