---
argument_specs:
  main:
    short_description: Build the lab hosts' and the guests' images from packages, once for each content
    description: Sets lab_images_built to each wanted image's folder, by name.
    options:
      lab_images_dir: &dir {type: path, required: true, description: The cache of images.}
      lab_images_lab_name: {type: str, required: true, description: The lab whose teardown may end the build.}
      lab_images_debian_mirror: {type: str, default: "", description: A Debian mirror; empty for mmdebstrap's default.}
      lab_images_link: {type: str, default: "", description: "A link to make to the disk of the last wanted image, which is a guest's."}
      lab_images_wanted: &wanted
        type: list
        elements: str
        choices: [host, guest, cloud-guest, container-guest, kolla-host, kolla]
        default: [host, guest]
        description: >-
          The images; cloud-guest is the guest for real clouds, container-guest is the root of container guests, and
          kolla is the store of Kolla's container images.
  name:
    short_description: Only set lab_images_built
    options:
      lab_images_dir: *dir
      lab_images_wanted: *wanted
