name: flink-quickstart
description: A stateful Flink application
runtime: nodejs
