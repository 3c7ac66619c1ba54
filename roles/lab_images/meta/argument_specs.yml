---
argument_specs:
  main:
    short_description: Build the lab hosts' and the guests' images from packages, once for each content
    description: Sets lab_images_built.host and lab_images_built.guest to the images' folders.
    options:
      lab_images_dir: {type: path, required: true, description: The cache of images.}
      lab_images_lab_name: {type: str, required: true, description: The lab whose teardown may end the build.}
      lab_images_debian_mirror: {type: str, default: "", description: A Debian mirror; empty for mmdebstrap's default.}
