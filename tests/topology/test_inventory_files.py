"""What Ansible would skip or change in an inventory's files."""

import pytest

from weighbridge.inputs import inventory_files
from weighbridge.topology import variables

GROUPS = {"all": ["head", "node1"], "controllers": ["head"], "computes": ["node1"]}
ALL = "group_vars/all/mine.yml"


@pytest.fixture
def findings(tmp_path):
    def review(files, groups=GROUPS):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return [
            (each.level, f"{str(each.source).removeprefix(f'{tmp_path}/')}: {each.cause}")
            for each in variables.review(tmp_path, groups)
        ]

    return review


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("group_vars/all/zones.YAML", "in lower case"),
        ("group_vars/all/zones.yml.txt", "must end in .yml"),
        ("group_vars/all/conf.d/zones.yml", "the folder conf.d has a dot"),
        ("group_vars/all.yml", "for all it reads only"),
        ("group_vars/computes.YML", "name it computes.yml"),
        ("group_vars/compute.yml", "no group compute; did you mean computes?"),
        ("host_vars/node2/caps.yml", "no host node2"),
    ],
)
def test_a_file_that_ansible_skips_is_named(findings, name, words):
    [(level, line)] = findings({ALL: "", name: "topology_zones: {}"})
    assert (level, line.startswith(f"{name}: Ansible skips this file")) == ("warning", True)
    assert words in line


@pytest.mark.parametrize("name", ["group_vars/computes.yml", "group_vars/all/zones.yml"])
def test_a_broken_link_is_named(findings, tmp_path, name):
    findings({ALL: ""})
    (tmp_path / name).symlink_to("../gone.yml")
    why = "it is a link to ../gone.yml, which does not exist"
    assert findings({}) == [("warning", f"{name}: Ansible skips this file: {why}")]
    assert inventory_files(tmp_path) == [tmp_path / ALL]


def test_files_that_ansible_reads_or_that_are_no_settings_draw_nothing(findings, tmp_path):
    read = ["group_vars/all/a", "group_vars/all/b/c.yaml", "group_vars/computes.json", "host_vars/node1"]
    others = ["group_vars/all/.a.swp", "group_vars/all/a.yml~", "group_vars/README.md"]
    assert findings(dict.fromkeys([*read, *others], "{}")) == []
    assert inventory_files(tmp_path) == [tmp_path / name for name in read]


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        (ALL, "topology_aggregate: {}", "did you mean topology_aggregates?"),
        (ALL, "Topology_Flavors: {}", "did you mean topology_flavors?"),
        (ALL, "flavors: {}", "did you mean topology_flavors?"),
        (ALL, "load_aware_options: {}", "did you mean loadaware_options?"),
        (ALL, "kolla_global: {}", "did you mean kolla_globals?"),
        (ALL, "project_quotas: {}", "did you mean project_quota?"),
        (ALL, "testbed_colour: red", "nothing reads testbed_colour"),
        (ALL, "rate_window: 60", "belongs in loadaware_options"),
        (ALL, "prometheus_scrape_interval: 15s", "belongs in kolla_globals"),
        ("group_vars/computes.yml", "topology_flavors: {}", "read only from the group all"),
        ("host_vars/node1.yml", "disk_iops: 900", "belongs in capacity"),
        ("hosts.yml", "computes: {hosts: {node1: {capacty: {}}}}", "did you mean capacity?"),
        ("hosts.yml", "all: {children: {computes: {var: {a: b}}}}", "Ansible skips var"),
    ],
)
def test_a_variable_that_nothing_reads_is_named(findings, file, text, words):
    [(level, line)] = findings({file: text})
    assert (level, line.startswith(f"{file}, line 1: ")) == ("warning", True)
    assert words in line


def test_variables_of_ansible_of_kolla_and_of_the_user_draw_nothing(findings):
    text = """
    ansible_port: 22
    ansible_become_user: root
    kolla_base_distro: debian
    network_interface: eth0
    file_mode: 0644
    topology_size: {vcpus: 1}
    topology_flavors: {small: "{{ topology_size }}"}
    """
    assert findings({ALL: text}) == []


def test_a_misspelt_group_is_named_unless_the_real_one_has_hosts(findings):
    [(_, line)] = findings({}, GROUPS | {"load_generator": ["head"], "compute": ["node1"]})
    assert "did you mean load_generators?" in line


@pytest.mark.parametrize(
    ("flavor", "level", "words"),
    [
        ("{extra_specs: {generation: 2.10}}", "error", "2.10 as 2.1; put it in quotes"),
        ("{extra_specs: {rack: 017}}", "error", "017 as 15"),
        ("{extra_specs: {rack: 007}}", "error", "007 as 7"),
        ("{extra_specs: {country: NO}}", "error", "NO as false"),
        ("{extra_specs: {slot: 4:30}}", "error", "4:30 as 270"),
        ("{extra_specs: {since: 2030-01-02T03:04:05Z}}", "error", "as 2030-01-02 03:04:05"),
        ("{extra_specs: {since: 2030-13-45}}", "error", "2030-13-45"),
        ("{extra_specs: {on: call}}", "error", "on as true"),
        ("{extra_specs: {ssd: True}}", "warning", "True as true"),
        ("{ram_mb: 0512}", "error", "0512 as 330; write the number"),
    ],
)
def test_a_value_that_yaml_changes_is_named(findings, flavor, level, words):
    [(found, line)] = findings({ALL: f"\ntopology_flavors: {{f: {flavor}}}"})
    assert (found, line.startswith(f"{ALL}, line 2: ")) == (level, True)
    assert words in line


def test_a_password_that_yaml_changes_is_not_printed(findings):
    assert findings({ALL: "loadaware_options: {prometheus_password: 0123}"}) == [
        ("error", f"{ALL}, line 1: YAML changes the value of prometheus_password; put it in quotes")
    ]


def test_a_value_that_keeps_its_meaning_draws_nothing(findings):
    text = """
    topology_flavors:
      f:
        ram_mb: 16_384
        disk_gb: 0
        extra_specs: {a: "010", b: 1.1, c: true, d: 2030-01-02, e: }
      g: {extra_specs: {hw:boot_menu: yes, loadaware:cpu_cores: 0.50}}
      h: {extra_specs: null}
    topology_aggregates: {g: {exclusive: yes, metadata: {ram_weight_multiplier: 1.50}}}
    loadaware_options: {shadow: on, cpu_limit: 0.80, prometheus_password: !vault x}
    """
    assert findings({ALL: text}) == []
