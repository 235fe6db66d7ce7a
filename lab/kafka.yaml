# One node that is both broker and controller. It keeps nothing when its pod goes.
apiVersion: v1
kind: Namespace
metadata: { name: kafka }
---
apiVersion: v1
kind: Service
metadata: { name: kafka, namespace: kafka }
spec: { selector: { app: kafka }, ports: [{ port: 9092 }], publishNotReadyAddresses: true }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: kafka, namespace: kafka }
spec:
  selector: { matchLabels: { app: kafka } }
  template:
    metadata: { labels: { app: kafka } }
    spec:
      # The broker would read its Service's KAFKA_PORT as a setting.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      containers:
        - name: kafka
          image: lab.invalid/kafka:4.1.1
          env:
            - { name: KAFKA_HEAP_OPTS, value: -Xmx512m }
            - { name: KAFKA_NODE_ID, value: "1" }
            - { name: KAFKA_PROCESS_ROLES, value: "broker,controller" }
            - { name: KAFKA_LISTENERS, value: "PLAINTEXT://:9092,CONTROLLER://localhost:9093" }
            - { name: KAFKA_ADVERTISED_LISTENERS, value: "PLAINTEXT://kafka.kafka:9092" }
            - { name: KAFKA_CONTROLLER_LISTENER_NAMES, value: CONTROLLER }
            - { name: KAFKA_CONTROLLER_QUORUM_VOTERS, value: "1@localhost:9093" }
            - { name: KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR, value: "1" }
            - { name: KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR, value: "1" }
            - { name: KAFKA_TRANSACTION_STATE_LOG_MIN_ISR, value: "1" }
            - { name: KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS, value: "1" }
          resources: { requests: { cpu: 100m } }
          readinessProbe: { tcpSocket: { port: 9092 }, periodSeconds: 1 }
