name: flink-quickstart
description: A stateful Flink application, from Go
runtime: go
