---
scheduler_work_dir: "{{ testbed.paths.state_dir }}"
scheduler_built_by_kit: "{{ testbed.kind != 'existing' }}"
scheduler_installer: "{{ {'quick': 'systemd', 'kolla': 'kolla'}[testbed.kind] | default(testbed.declared.existing_installer) }}"
scheduler_installation: "{{ testbed.own_name if testbed.kind == 'existing' else 'policy' }}"
scheduler_kept_from: "{{ testbed.regions[testbed_region].controllers | first if testbed_region is defined else '' }}"
scheduler_no_migration: >-
  {{ "This lab's guests are containers, which cannot migrate. Build it with testbed_guests: emulated, or kvm."
     if testbed.guests == 'container' else '' }}
