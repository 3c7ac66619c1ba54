---
lab_images_requirements: "{{ role_path }}/../../locks/openstack.txt"

# An image's name is the hash of all that goes into it.
lab_images_inputs:
  host: [debian, finish-host, entry-point, host/build, "{{ lab_images_requirements }}"]
  guest: [debian, guest/packages, guest/finish, guest/build, guest/assemble, guest/init, guest/take-lease]
  cloud-guest: [debian, guest/packages, guest/finish, cloud-guest/build, guest/assemble, guest/init, guest/take-lease]
  container-guest: [debian, guest/packages, guest/finish, container-guest/build, container-guest/init]
  kolla-host: [debian, finish-host, entry-point, kolla-host/build, kolla-host/first-boot, kolla-host/first-boot.service]
  kolla:
    - debian
    - kolla/build
    - kolla/kolla-build.conf
    - kolla/overrides.j2
    - kolla/repos.yaml
    - kolla/sources.py
    - qemu-hook
    - "{{ role_path }}/../../locks/ansible.txt"
    - "{{ lab_images_requirements }}"
