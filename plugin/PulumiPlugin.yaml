runtime:
  name: nodejs
  options:
    typescript: false
# Before this version, a component's aliases do not reach a plugin, so a renamed job could not keep its state.
requiredPulumiVersion: ">=3.217.0"
