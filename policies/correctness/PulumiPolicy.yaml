description: Flink jobs that will not start, or will lose state
runtime:
  name: nodejs
  options:
    typescript: false
