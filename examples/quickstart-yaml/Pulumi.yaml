name: flink-quickstart
description: A stateful Flink application, from Pulumi YAML
runtime: yaml

config:
  # Without these two settings, the provider uses the current context of your kubeconfig.
  kubeconfig: { type: string, secret: true, default: "" }
  namespace: { type: string, default: "" }
  claimName: { type: string }
  image: { type: string, default: "flink:2.2.1" }
  jar: { type: string, default: /opt/flink/examples/streaming/TopSpeedWindowing.jar }
  args: { type: array, items: { type: string }, default: [] }

variables:
  # Flink needs little CPU here, except while it starts.
  size:
    resources:
      requests: { cpu: 200m, memory: 1Gi }
      limits: { cpu: "2", memory: 1Gi }

resources:
  cluster:
    type: pulumi:providers:kubernetes
    properties:
      kubeconfig: ${kubeconfig}
      namespace: ${namespace}

  quickstart:
    type: flink:FlinkApplication
    properties:
      image: ${image}
      job:
        jarURI: local://${jar}
        args: ${args}
      # With a bucket, write `storage: { directory: s3://... }` instead.
      storage:
        claimName: ${claimName}
        accessMode: ReadWriteOnce
      jobManager: ${size}
      taskManager: ${size}
    options:
      providers:
        - ${cluster}

outputs:
  jobId: ${quickstart.jobId}
  restUrl: ${quickstart.restUrl}
