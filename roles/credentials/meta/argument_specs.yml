---
argument_specs:
  main:
    short_description: Generate, once, the cloud's passwords and the guests' key, and write clouds.yaml
    options:
      credentials_dir: {type: path, required: true, description: A private folder outside the project.}
      credentials_cloud: {type: str, required: true, description: The cloud's name in clouds.yaml.}
      credentials_regions: {type: list, elements: str, default: [], description: "Further regions, each of which gets the entry CLOUD.REGION."}
      credentials_auth_url: {type: str, required: true, description: Keystone's address.}
