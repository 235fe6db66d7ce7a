description: Flink jobs that are not ready for production
runtime:
  name: nodejs
  options:
    typescript: false
