name: flink-quickstart
description: A stateful Flink application. `npm start` runs it.
runtime: nodejs
main: examples/quickstart/
