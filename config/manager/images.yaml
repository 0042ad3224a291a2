# An overlay's `images` also sets PLATFORMBUNDLE_IMAGE, the image that a fleet installs in its members.
images:
- kind: Deployment
  path: spec/template/spec/containers[]/env[]/value
