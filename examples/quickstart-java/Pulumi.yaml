name: flink-quickstart
description: A stateful Flink application, from Java
runtime: java
