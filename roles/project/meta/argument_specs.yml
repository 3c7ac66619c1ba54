---
argument_specs:
  main:
    short_description: Make the kit's own project, user, quota and security group, the guests' key, and their clouds.yaml
    description: Runs where the APIs can be reached, with OS_CLOUD naming an administrator.
    options:
      project_name: &name {type: str, required: true, description: "Of the project, its user and its security group."}
      project_dir: &dir {type: path, required: true, description: A private folder for clouds.yaml and the key.}
      project_cloud: {type: str, required: true, description: The entry's name in that clouds.yaml.}
      project_allowed_from: {type: list, elements: str, required: true, description: The networks that may reach guests.}
      project_quota:
        type: dict
        default: {instances: 100, cores: 400, ram: 409600}
        description: Nova's limits; ram is in MiB.
        options:
          instances: {type: int, required: true, description: VMs.}
          cores: {type: int, required: true, description: vCPUs.}
          ram: {type: int, required: true, description: MiB.}
  remove:
    short_description: Remove them, with every VM, address, image and flavor of the kit's, and the private folder
    options:
      project_name: *name
      project_dir: *dir
