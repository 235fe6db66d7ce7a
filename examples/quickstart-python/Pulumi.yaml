name: flink-quickstart
description: A stateful Flink application, from Python
runtime:
  name: python
  options:
    virtualenv: venv
