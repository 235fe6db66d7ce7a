// The shape of each component's arguments. What the values may be is in rules/, so that a rule can be skipped alone.
// This import is published. The client's index does not compile without skipLibCheck, and it is an ES module.
import type { V1PodTemplateSpec } from "@kubernetes/client-node/dist/gen/models/V1PodTemplateSpec.js" with {
  "resolution-mode": "import",
};
import { z } from "zod";

const text = z.string();
const whole = z.int();
const scalar = z.union([text, z.number(), z.boolean()]).transform(String);
const textMap = z.record(text, text);
const secretKeyRef = z.strictObject({ name: text, key: text, optional: z.boolean().optional() });
const setting = z.union([scalar, z.strictObject({ secretKeyRef })]);

const containers = z.array(z.looseObject({ name: text })).optional();
const podTemplate = z
  .strictObject({
    apiVersion: text.optional(),
    kind: text.optional(),
    metadata: z.looseObject({ labels: textMap.optional(), annotations: textMap.optional() }).optional(),
    spec: z.looseObject({ containers, initContainers: containers, volumes: containers }).optional(),
  })
  // The API server checks the rest of a pod, in a dry run before anything is stopped.
  .transform((template) => template as V1PodTemplateSpec);

const quantities = z.record(text, scalar).optional();
const processGroup = z.strictObject({
  replicas: whole.optional(),
  resource: z
    .strictObject({
      cpu: z.union([z.number(), text]).optional(),
      memory: text.optional(),
      ephemeralStorage: text.optional(),
    })
    .optional(),
  resources: z.strictObject({ requests: quantities, limits: quantities }).optional(),
  podTemplate: podTemplate.optional(),
});

/** All but the path is what the component has found by reading it. */
const localFile = z.strictObject({
  path: text,
  sha256: text.optional(),
  isFolder: z.boolean().optional(),
  mainClass: text.optional(),
});
const file = z.union([text, localFile]);

const python = z.strictObject({
  file: file.optional(),
  module: text.optional(),
  files: z.array(file).optional(),
  requirements: file.optional(),
  executable: text.optional(),
});

const beam = z.strictObject({
  options: z.record(text, z.union([scalar, z.array(scalar)])).optional(),
  python: z.strictObject({ file, executable: text.optional(), workerImage: text.optional() }).optional(),
});

const job = z.strictObject({
  jarURI: text.optional(),
  jar: localFile.optional(),
  dependencies: z.array(file).optional(),
  python: python.optional(),
  sql: z.strictObject({ script: text.optional(), file: text.optional(), dryRun: z.boolean().optional() }).optional(),
  beam: beam.optional(),
  entryClass: text.optional(),
  args: z.array(scalar).optional(),
  parallelism: whole.optional(),
  state: z.enum(["running", "suspended"]).optional(),
  upgradeMode: z.enum(["stateless", "savepoint", "last-state"]).optional(),
  allowNonRestoredState: z.boolean().optional(),
  initialSavepointPath: text.optional(),
  savepointRedeployNonce: whole.optional(),
  savepointTriggerNonce: whole.optional(),
  checkpointTriggerNonce: whole.optional(),
  autoscalerResetNonce: whole.optional(),
});

const managedBy = z.enum(["pulumi", "operator"]);

const common = {
  name: text.optional(),
  namespace: text.optional(),
  labels: textMap.optional(),
  annotations: textMap.optional(),
  flinkConfiguration: z.record(text, setting).optional(),
  restartNonce: whole.optional(),
  restartOn: text.optional(),
  adopt: z.boolean().optional(),
  operatorConfiguration: z.record(text, scalar).optional(),
  extraSpec: z.record(text, z.unknown()).optional(),
  wait: z
    .strictObject({
      for: z.enum(["running", "checkpoint", "finished", "nothing"]).optional(),
      timeout: text.optional(),
      stableFor: text.optional(),
    })
    .optional(),
};

const ofJobs = {
  job,
  artifactStore: z.strictObject({ name: text, namespace: text.optional() }).optional(),
  restore: z.strictObject({ id: scalar, from: text }).optional(),
  savepoints: z
    .strictObject({
      format: z.enum(["canonical", "native"]).optional(),
      keep: whole.optional(),
      maxAge: text.optional(),
    })
    .optional(),
  upgrade: z
    .strictObject({
      strategy: z.enum(["restart", "warm"]).optional(),
      check: z.boolean().optional(),
      rehearse: z.boolean().optional(),
      rollback: z.boolean().optional(),
    })
    .optional(),
  onDelete: z.enum(["savepoint", "cancel"]).optional(),
};

const podMonitor = z.strictObject({ labels: textMap.optional(), interval: text.optional() });
const prometheus = z.strictObject({
  port: whole.optional(),
  podMonitor: z.union([z.boolean(), podMonitor]).optional(),
});

const podSecurity = z.enum(["restricted", "openshift"]);

const ofClusters = {
  managedBy: managedBy.optional(),
  mode: z.enum(["native", "standalone"]).optional(),
  image: text.optional(),
  imagePullPolicy: z.enum(["Always", "IfNotPresent", "Never"]).optional(),
  flinkVersion: text.optional(),
  serviceAccount: z
    .union([text, z.strictObject({ name: text.optional(), annotations: textMap.optional() })])
    .optional(),
  storage: z
    .strictObject({
      directory: text.optional(),
      claimName: text.optional(),
      accessMode: z.enum(["ReadWriteOnce", "ReadWriteMany"]).optional(),
      checkpointInterval: text.optional(),
      highAvailability: z.boolean().optional(),
    })
    .optional(),
  env: z.record(text, setting).optional(),
  plugins: z.array(text).optional(),
  metrics: z.strictObject({ prometheus: z.union([z.boolean(), prometheus]).optional() }).optional(),
  logConfiguration: textMap.optional(),
  podSecurity: podSecurity.optional(),
  serviceMesh: z.enum(["istio", "linkerd"]).optional(),
  podTemplate: podTemplate.optional(),
  jobManager: processGroup.optional(),
  taskManager: processGroup.optional(),
  ingress: z
    .strictObject({
      template: text,
      className: text.optional(),
      annotations: textMap.optional(),
      labels: textMap.optional(),
      tls: z.array(z.strictObject({ hosts: z.array(text).optional(), secretName: text.optional() })).optional(),
    })
    .optional(),
};

export const STORE_SCHEMA = z.strictObject({
  name: text.optional(),
  namespace: text.optional(),
  labels: textMap.optional(),
  annotations: textMap.optional(),
  image: text.optional(),
  size: text.optional(),
  storageClassName: text.optional(),
  claimName: text.optional(),
  podSecurity: podSecurity.optional(),
  podTemplate: podTemplate.optional(),
});

export const SCHEMAS = {
  application: z.strictObject({ ...common, ...ofClusters, ...ofJobs }),
  sessionCluster: z.strictObject({ ...common, ...ofClusters }),
  sessionJob: z.strictObject({
    ...common,
    ...ofJobs,
    cluster: z.strictObject({ name: text, namespace: text.optional(), managedBy: managedBy.optional() }).optional(),
    deploymentName: text.optional(),
  }),
};
