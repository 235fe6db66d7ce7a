#!/usr/bin/env bash
# Starts the broker as apache/kafka does: the variable KAFKA_NUM_PARTITIONS sets num.partitions, and so on.
set -eu
settings=/tmp/server.properties

for name in "${!KAFKA_@}"; do
  key=${name#KAFKA_}
  key=${key,,}
  [[ $key == *_opts ]] || echo "${key//_/.}=${!name}"
done >"$settings"

java kafka.tools.StorageTool format --ignore-formatted --cluster-id flink-lab-kafka-000001 --config "$settings"
exec java ${KAFKA_HEAP_OPTS:--Xmx1g} kafka.Kafka "$settings"
