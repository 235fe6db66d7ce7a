name: flink-kafka
description: Exactly-once pipelines from Kafka to Kafka, in Java and in SQL
runtime: nodejs
