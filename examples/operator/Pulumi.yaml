name: flink-operator
description: The Flink Kubernetes Operator and an application, in one stack
runtime: nodejs
